/* A kernel hangs, or meets the driver's time limit. `ptx` shows the loop that a thread stays in. */
#include <inttypes.h>

#include "api/cuda/rules/explanation.h"
#include "api/cuda/rules/own_rules.h"
#include "api/cuda/table/check_settings.h"
#include "diagnosis/access/access_phrases.h"
#include "diagnosis/access/checked_access.h"
#include "diagnosis/access/provenance.h"
#include "diagnosis/runs/trials.h"

enum {
    FIRST_LIMIT = 1 << 22, /* in turns */
    PATIENCE = 16,         /* times the limit, in which a loop may still end */
    LAST_LIMIT = FIRST_LIMIT * PATIENCE,
    MOST_TURNS = 1 << 28, /* which take a few seconds */
    SEARCH_SECONDS = 20,
};

struct stuck_thread {
    const struct checker_finding *finding;
    struct bad_access place;
    uint64_t limit;
    bool needs_others;
};

static const struct checker_finding *loop_finding(const struct replay_result *result)
{
    FOR_EACH (finding, result->checker_findings) {
        if (g_str_has_prefix(finding->text, LOOP_TEXT))
            return finding;
    }
    return NULL;
}

static const char *limit_setting(struct diagnosis_context *context, uint64_t turns)
{
    return phrase(context, PTX_MOST_TURNS "=%" PRIu64, turns);
}

static bool run_to_limit(struct diagnosis_context *context, struct stuck_thread *stuck)
{
    struct replay_options options = plain_options(context);
    options.environment = (const char *const[]){limit_setting(context, stuck->limit), NULL};
    options.finish_from = 1;
    options.hang_timeout = options.time_limit = SEARCH_SECONDS;
    options.skip_stack = true;

    const char *step = phrase(context, "looking for a loop of %" PRIu64 " turns", stuck->limit);
    const struct replay_result *result =
        replay_step(context, step, context->trace, context->checker, &options);
    stuck->finding = result ? loop_finding(result) : NULL;
    const struct call *launch =
        stuck->finding
            ? trace_call(context->trace, stuck->finding->call_number ?: result->call_number)
            : NULL;
    if (!launch || !call_has(launch, EFFECT_LAUNCH))
        return false;

    take_finding_of(context, stuck->finding, launch, &stuck->place);
    return true;
}

/* A thread that stays in another loop has left this one. */
static struct observation observe_loop(const struct sample *sample,
                                       const struct replay_result *result,
                                       G_GNUC_UNUSED const uint64_t *work_item)
{
    const struct checker_finding *finding = loop_finding(result);
    if (!finding)
        return (struct observation){.is_valid = result->ending == ENDING_FINISHED};

    bool is_same = finding->line == ((const struct checker_finding *)sample->sought)->line;
    return (struct observation){true, is_same, 0};
}

static struct sample sample_of(struct diagnosis_context *context, const struct stuck_thread *stuck,
                               const char *const *settings)
{
    struct sample sample = {context,
                            context->replayed,
                            context->checker,
                            observe_loop,
                            stuck->finding,
                            .settings = settings,
                            .time_limit = SEARCH_SECONDS};
    memcpy(sample.work_item, stuck->place.work_item, sizeof sample.work_item);
    return sample;
}

static bool is_endless(const struct stuck_thread *stuck)
{
    return strcmp(stuck->finding->text, LOOP_IS_ENDLESS) == 0;
}

static bool ends_later(struct diagnosis_context *context, const struct stuck_thread *stuck)
{
    uint64_t turns = MIN(stuck->limit * PATIENCE, MOST_TURNS);
    const char *const settings[] = {limit_setting(context, turns), NULL};
    struct sample sample = sample_of(context, stuck, settings);
    return !is_endless(stuck) && !sample_start(&sample) && sample.unchanged.is_valid;
}

static bool is_same_place(const struct bad_access *a, const struct bad_access *b)
{
    return a->launch == b->launch && a->line == b->line &&
           memcmp(a->work_item, b->work_item, sizeof a->work_item) == 0;
}

/* One that leaves the loop by itself may be kept there by what the others write. */
static bool find_stuck_thread(struct diagnosis_context *context, struct stuck_thread *stuck)
{
    struct bad_access earlier = {0};
    for (stuck->limit = FIRST_LIMIT; stuck->limit <= LAST_LIMIT && run_to_limit(context, stuck);
         stuck->limit *= PATIENCE) {
        stuck->needs_others = is_same_place(&earlier, &stuck->place);
        if (stuck->needs_others || !ends_later(context, stuck))
            return true;
        earlier = stuck->place;
    }
    return false;
}

/* ---- In words */

static const char *course_phrase(struct diagnosis_context *context,
                                 const struct stuck_thread *stuck)
{
    const char *text = stuck->finding->text;
    if (g_str_has_prefix(text, LOOP_GOES_ON))
        return phrase(context, "is still in the loop after %s turns", text + strlen(LOOP_GOES_ON));
    if (is_endless(stuck))
        return "never leaves the loop, as the same values keep coming back";

    add_evidence(context, "A store or another thread might yet end the loop. `ptx` runs one block "
                          "at a time, so there a wait for a later block has no end.");
    return "does not leave the loop, in which the same values keep coming back";
}

static const char *input_phrase(struct diagnosis_context *context, const struct stuck_thread *stuck)
{
    if (stuck->needs_others)
        return "; it depends on what other threads write, as by itself it leaves the loop";

    const char *const settings[] = {limit_setting(context, stuck->limit), NULL};
    struct sample sample = sample_of(context, stuck, settings);
    announce(context, "changing the inputs of %s one by one", context->launch.name);

    const char *input = sample_start(&sample) ? deciding_input_phrase(&sample) : NULL;
    return input ? phrase(context, "; it depends on %s", input) : "";
}

static bool is_time_out(const struct fault *fault)
{
    return fault->kind == FAULT_DEVICE && fault->status == CODE_CUDA_ERROR_LAUNCH_TIMEOUT;
}

static bool conclude_time_out(struct diagnosis_context *context)
{
    cite_call(context, "Launched by", context->call);
    return conclude(context, BLAMES_NOBODY,
                    "Kernel %s ran longer than the driver allows, which is a few seconds on a GPU "
                    "that drives a display; no loop was found that a thread stays in.",
                    context->launch.name);
}

bool rule_stuck_thread(struct diagnosis_context *context)
{
    if (context->fault->kind != FAULT_HANG && !is_time_out(context->fault))
        return false;

    const struct call *at_fault = context->call;
    struct stuck_thread stuck = {0};
    if (!find_stuck_thread(context, &stuck)) {
        context_set_call(context, at_fault);
        return is_time_out(context->fault) && is_about_launch(context) &&
               conclude_time_out(context);
    }

    const char *opening = actor_opening(context, &stuck.place);
    const char *course = course_phrase(context, &stuck);
    const char *comparisons = comparisons_in(context, stuck.finding->details ?: "");
    const char *input = input_phrase(context, &stuck);
    return conclude(context, is_endless(&stuck) ? certainty_of_run(context) : BLAMES_NOBODY,
                    "%s %s%s%s%s.", opening, course, comparisons ? "; there it " : "",
                    comparisons ?: "", input);
}
