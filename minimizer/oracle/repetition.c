#include "minimizer/oracle/repetition.h"

#include "core/edit/calls.h"
#include "core/edit/changes.h"

/* The trace up to the launch, which runs `times` times, and a wait for it. */
static struct trace *trace_until(const struct trace *trace, uint64_t number, uint64_t times)
{
    size_t index = trace_call_index(trace, number);
    g_autofree bool *keep = g_new0(bool, trace->calls.count);
    memset(keep, true, index + 1);

    struct trace *part = trace_copy(trace);
    trace_keep_calls(part, keep);
    struct call *launch = trace_edit_call(part, index);
    launch->repeats = times - 1;
    trace_add_finish(part, launch);
    return part;
}

bool find_contents_before_repetition(const struct testbed *testbed, const struct trace *trace,
                                     uint64_t number, struct replay_options options,
                                     struct replay_result *before)
{
    uint64_t passing = 0;
    uint64_t faulting = trace_call(trace, number)->repeats + 1;
    options.skip_stack = true;

    /* Mostly the first one faults, so that is tried before the halving. */
    for (uint64_t times = 1; times > passing && times < faulting;
         times = passing + (faulting - passing) / 2) {
        AUTO(trace) part = trace_until(trace, number, times);
        options.read_before = part->calls.items[part->calls.count - 1]->began;
        SCOPED(replay_result) result = testbed_replay(testbed, TARGET_WARM, part, &options, 0);
        if (result.ending != ENDING_FINISHED) {
            faulting = times;
            continue;
        }

        passing = times;
        replay_result_clear(before);
        *before = TAKE(result);
    }
    return passing > 0;
}
