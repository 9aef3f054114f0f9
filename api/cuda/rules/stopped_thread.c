#include "api/cuda/rules/stopped_thread.h"

#include "api/cuda/rules/explanation.h"
#include "api/cuda/rules/own_rules.h"
#include "api/cuda/table/check_settings.h"
#include "diagnosis/access/access_phrases.h"
#include "diagnosis/access/checked_access.h"
#include "diagnosis/access/provenance.h"

static struct observation observe_stop(const struct sample *sample,
                                       const struct replay_result *result,
                                       G_GNUC_UNUSED const uint64_t *work_item)
{
    const struct checker_finding *stop = sample->sought;
    FOR_EACH (finding, result->checker_findings) {
        if (strcmp(finding->text, stop->text) == 0)
            return (struct observation){true, true, 0};
    }
    return (struct observation){.is_valid = result->ending == ENDING_FINISHED};
}

const char *stopping_input_phrase(struct diagnosis_context *context,
                                  const struct checker_finding *stop)
{
    struct sample sample = {context, context->replayed, context->checker, observe_stop,
                            .sought = stop};
    memcpy(sample.work_item, stop->work_item, sizeof sample.work_item);
    announce(context, "changing the inputs of %s one by one", context->launch.name);
    return sample_start(&sample) ? deciding_input_phrase(&sample) : NULL;
}

static const char *deed_of(const struct checker_finding *stop)
{
    static const struct {
        const char *text;
        const char *deed;
    } stops[] = {
        {STOP_TRAP, "comes to a trap"},
        {STOP_BAD_JUMP, "calls or jumps to an address at which there is no code"},
        {STOP_OVERFLOW, "overflows its stack, in calls that nest too deep"},
        {STOP_FULL_HEAP, "uses the null pointer that malloc() gave it, as the device's heap, of 8 "
                         "MiB unless cuCtxSetLimit changes that, had no room"},
        {STOP_BAD_FREE, "frees a pointer that malloc() has not given, or frees it twice"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        if (strcmp(stop->text, stops[i].text) == 0)
            return stops[i].deed;
    }
    return NULL;
}

bool rule_stopped_thread(struct diagnosis_context *context)
{
    const struct checker_finding *stop = find_ending(context);
    struct bad_access place;
    if (!stop || !deed_of(stop) || !take_finding(context, stop, &place))
        return false;

    const char *comparisons =
        strcmp(stop->text, STOP_TRAP) == 0 ? explain(context, &place).comparisons : NULL;
    const char *opening = actor_opening(context, &place);
    const char *input = stopping_input_phrase(context, stop);
    return conclude(context, certainty_of_run(context), "%s %s%s%s%s%s.", opening, deed_of(stop),
                    comparisons ? ", where it " : "", comparisons ?: "",
                    input ? "; it depends on " : "", input ?: "");
}
