/* A kernel's hang stays in the loop that it was in. */
#include "minimizer/oracle/loops.h"
#include "minimizer/oracle/same_bug.h"

enum {
    MOST_LOOPS_TRIED = 64
};

static bool hangs_without(const struct same_bug *bug, const struct trace *trace,
                          const struct string_list *loops, enum check_level level, int thread_index)
{
    AUTO(trace) limited = trace_with_loops_cut_short(trace, loops);
    return same_bug_faults_on_device(bug, limited, level, thread_index);
}

struct loop_trials {
    const struct same_bug *bug;
    const struct trace *trace;
    const struct string_list *loops;
    bool *is_stuck;
};

/* A loop is stuck if the kernel hangs though all the others give up. */
static void try_loop(void *context, int job, int thread_index)
{
    struct loop_trials *trials = context;
    SCOPED(string_list) others = {0};
    for (size_t i = 0; i < trials->loops->count; i++) {
        if (i != (size_t)job)
            string_list_add(&others, "%s", trials->loops->items[i]);
    }
    trials->is_stuck[job] =
        others.count == 0 ||
        hangs_without(trials->bug, trials->trace, &others, trials->bug->test.level, thread_index);
}

void same_bug_find_stuck_loops(struct same_bug *bug, const struct trace *trace)
{
    SCOPED(string_list) loops = trace_loop_keys(trace);
    if (loops.count == 0 || hangs_without(bug, trace, &loops, bug->test.level, 0))
        return;

    g_autofree bool *is_stuck = g_new0(bool, loops.count);
    struct loop_trials trials = {bug, trace, &loops, is_stuck};
    thread_pool_run(bug->testbed->pool, (int)MIN(loops.count, MOST_LOOPS_TRIED), try_loop, &trials);
    for (size_t i = 0; i < loops.count; i++) {
        if (is_stuck[i])
            string_list_add(&bug->stuck_loops, "%s", loops.items[i]);
    }
}

static size_t count_stuck(const struct same_bug *bug, const struct string_list *loops)
{
    size_t count = 0;
    FOR_EACH (loop, *loops)
        count += string_list_has(&bug->stuck_loops, *loop);
    return count;
}

bool same_bug_keeps_stuck_loop(const struct same_bug *bug, const struct trace *trace)
{
    if (bug->stuck_loops.count == 0)
        return true;

    SCOPED(string_list) loops = trace_loop_keys(trace);
    return count_stuck(bug, &loops) > 0;
}

bool same_bug_hangs_in_another_loop(const struct same_bug *bug, const struct trace *trace,
                                    enum check_level level, int thread_index)
{
    if (bug->stuck_loops.count == 0)
        return false;

    SCOPED(string_list) loops = trace_loop_keys(trace);
    return count_stuck(bug, &loops) < loops.count &&
           hangs_without(bug, trace, &bug->stuck_loops, level, thread_index);
}
