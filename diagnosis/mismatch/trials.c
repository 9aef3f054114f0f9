#include "diagnosis/mismatch/trials.h"

#include "diagnosis/runs/trials.h"
#include "runner/result/wrong_results.h"
#include "source/text/expectation.h"

const struct device *passing_device(const struct diagnosis_context *context)
{
    const struct device *found = NULL;
    FOR_EACH (row, context->replays->rows) {
        FOR_EACH (device, context->devices->devices) {
            if (row->outcome == OUTCOME_PASSED && g_strcmp0(row->device, device->name) == 0 &&
                !device->problem && (!found || device_is_checker(found)))
                found = device;
        }
    }
    return found;
}

struct trace *trace_with_prelude(const struct diagnosis_context *context, const char *prelude)
{
    struct trace *changed = trace_copy(context->trace);
    SCOPED(program_list) programs = trace_source_programs(changed);
    FOR_EACH (program, programs)
        trace_add_prelude(changed, *program, prelude);
    return changed;
}

GBytes *results_on(struct diagnosis_context *context, const struct trace *changed,
                   const struct device *device, const struct replay_options *options)
{
    struct replay_options usual = replay_options_for(context->report);
    SCOPED(replay_result) result = {0};
    if (!try_replay(context, changed, device, options ?: &usual, &result))
        return NULL;
    return replay_results(context->fault, changed, &result);
}

bool results_differ(const struct diagnosis_context *context, GBytes *first, GBytes *second)
{
    if (!first || !second)
        return false;

    AUTO(trace) expecting = trace_copy(context->trace);
    trace_change_expectation(expecting, first);
    SCOPED(expectation) expectation = {0};
    SCOPED(mismatch) found = {0};
    return expectation_of(expecting, context->fault, &expectation) &&
           expectation_is_missed(&expectation, g_bytes_get_data(second, NULL), &found);
}

bool change_moves_results(struct diagnosis_context *context, const struct trace *changed,
                          const struct device *device)
{
    g_autoptr(GBytes) usual = results_on(context, context->trace, device, NULL);
    g_autoptr(GBytes) other = results_on(context, changed, device, NULL);
    return results_differ(context, usual, other);
}

bool change_ends_difference(struct diagnosis_context *context, const struct trace *changed)
{
    SCOPED(expectation) stored = {0};
    if (!expectation_of(context->trace, context->fault, &stored))
        return false;

    g_autoptr(GBytes) right = passing_device(context)
                                  ? results_on(context, changed, passing_device(context), NULL)
                                  : g_bytes_ref(stored.bytes);
    g_autoptr(GBytes) got = results_on(context, changed, context->device, NULL);
    return right && got && !results_differ(context, right, got);
}
