/* A compiler refused the source. It is the application's fault where they all do. */
#include "core/report/symptoms/build_log.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/trials.h"

enum {
    FEWEST_TO_AGREE = 2 /* one compiler alone may be the one that is wrong */
};

/* Only a replay's log counts the lines of the text that the report holds. */
static struct build_error replay_build(struct diagnosis_context *context)
{
    struct replay_options options = replay_options_for(context->report);
    SCOPED(replay_result) result = {0};
    bool has_run =
        context->row && try_replay(context, context->trace, context->device, &options, &result);
    return build_log_first_error(has_run ? result.build_log : NULL);
}

static const char *place_phrase(struct diagnosis_context *context, const struct build_error *error)
{
    uint32_t program = call_value(context->call, MEANS_PROGRAM)->object;
    source_clear(&context->source);
    context->source = program_source(context->trace, program);
    if (error->line && context->source.text)
        cite_line(context, error->line);
    if (!context->diagnosis.line)
        return "";

    context->diagnosis.program = program;
    return phrase(context, " at %s, column %d", line_phrase(context, error->line), error->column);
}

static struct string_list devices_with(const struct diagnosis_context *context, bool refusal)
{
    struct string_list devices = {0};
    for (size_t i = 0; context->replays && i < context->replays->rows.count; i++) {
        const struct replay *row = &context->replays->rows.items[i];
        bool refuses = row->outcome == OUTCOME_REPRODUCED;
        bool accepts = row->outcome == OUTCOME_PASSED || row->outcome == OUTCOME_FLAGGED;
        if (refusal ? refuses : accepts)
            string_list_add(&devices, "%s", row->device);
    }
    return devices;
}

static enum certainty weigh_compilers(struct diagnosis_context *context)
{
    SCOPED(string_list) refusing = devices_with(context, true);
    SCOPED(string_list) accepting = devices_with(context, false);
    const char *refusers = keep(context, string_list_in_prose(&refusing));

    if (accepting.count > 0) {
        add_evidence(context, "The source builds on %s%s%s, so the compilers disagree.",
                     keep(context, string_list_in_prose(&accepting)),
                     refusing.count ? " and not on " : "", refusing.count ? refusers : "");
        return BLAMES_NOBODY;
    }
    if (refusing.count < FEWEST_TO_AGREE) {
        add_evidence(context, "No second compiler could be asked.");
        return BLAMES_NOBODY;
    }

    add_evidence(context, "Every compiler here refuses it: %s.", refusers);
    return SHOWS_VIOLATION;
}

bool rule_failed_build(struct diagnosis_context *context)
{
    const struct call *call = context->call;
    if (!fault_is_failed_call(context->fault) || !call || !call_has(call, EFFECT_BUILD))
        return false;

    SCOPED(build_error) error = replay_build(context);
    const char *text = error.text ?: context->fault->build_error;
    if (!text)
        return false;

    cite_call(context, "The call:", call);
    const char *place = place_phrase(context, &error);
    if (error.count > 1)
        add_evidence(context, "It is the first of %d errors.", error.count);
    return conclude(context, weigh_compilers(context), "The source does not build%s: %s.", place,
                    text);
}
