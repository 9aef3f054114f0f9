#include "minimizer/oracle/failed_build.h"

static bool checker_refuses_alike(const struct same_bug *bug, const struct trace *trace,
                                  int thread_index)
{
    SCOPED(replay_result) result =
        testbed_replay(bug->testbed, TARGET_CHECKER, trace, &bug->warm_options, thread_index);
    return same_bug_is_fault(bug, trace, &result);
}

static enum candidate_result judge(void *context, const struct trace *trace, enum check_level level,
                                   int thread_index)
{
    if (level != LEVEL_STAND_IN)
        return same_bug_judge(context, trace, level, thread_index);

    return same_bug_keeps_misuse(context, trace) &&
                   checker_refuses_alike(context, trace, thread_index)
               ? CANDIDATE_SHOWN
               : CANDIDATE_INVALID;
}

bool failed_build_use_checker(struct same_bug *bug, const struct trace *trace)
{
    if (bug->report->fault.kind != FAULT_FAILED_BUILD || !bug->testbed->checker ||
        !checker_refuses_alike(bug, trace, 0))
        return false;

    bug->test.judge = judge;
    bug->test.level = LEVEL_STAND_IN;
    return true;
}
