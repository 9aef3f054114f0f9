#include "check/samples.h"

#include "check/alone.h"
#include "core/base/thread_pool.h"
#include "diagnosis/checker/launch_check.h"
#include "diagnosis/checker/launch_parts.h"

enum {
    MOST_THREADS = 4 /* as one run that watches for races may take over a gigabyte */
};

/*
 * Each kernel and shape is checked whatever that takes. What goes beyond gets these seconds of a
 * processor, and this share of what the checker would take for the whole run.
 */
static const double least_allowance = 4;
static const double allowed_share = 0.002;
static const double whole_launch_seconds = 1.5;

/* A kernel with few groups loops for long, and shows most of its mistakes in the first rounds. */
static const double shared_patience = 10;
static const double least_patience = 2;

struct sampling {
    struct kernel_check *check;
    struct launch_checker *checkers[MOST_THREADS];
    struct launch_verdict *verdicts; /* by the plan's launches */
    LIST_OF(size_t) batch;           /* indices of those */

    GMutex lock;
    double allowance; /* that is left */
};

static double allowance_after(struct sampling *sampling, double spent)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sampling->lock);
    return sampling->allowance -= spent;
}

/* Of the kernel's first launch, which has been checked by then; or an empty one. */
static const struct launch_verdict *first_verdict(const struct sampling *sampling,
                                                  const struct planned_launch *launch)
{
    static const struct launch_verdict none;
    const struct launch_plan *plan = sampling->check->plan;
    const char *name = call_kernel_name(plan->trace, launch->call);
    const struct launch_verdict *found = &none;
    for (size_t i = 0; launch->novelty != NEW_KERNEL && &plan->launches.items[i] < launch; i++) {
        const struct planned_launch *earlier = &plan->launches.items[i];
        if (earlier->novelty == NEW_KERNEL &&
            g_strcmp0(call_kernel_name(plan->trace, earlier->call), name) == 0)
            found = &sampling->verdicts[i];
    }
    return found;
}

static void sample_launch(void *context, int job, int thread_index)
{
    struct sampling *sampling = context;
    const struct kernel_check *check = sampling->check;
    size_t index = sampling->batch.items[job];
    const struct planned_launch *launch = &check->plan->launches.items[index];
    const struct launch_verdict *first = first_verdict(sampling, launch);
    bool has_time = allowance_after(sampling, 0) > first->seconds - first->further_seconds;
    if (!has_time && (launch->novelty == NEW_VALUES || first->was_too_slow))
        return;

    struct launch_verdict *verdict = &sampling->verdicts[index];
    AUTO(trace) alone = launch_alone(check->plan, check->skeleton, launch);
    if (!alone) {
        string_list_add(&verdict->gaps,
                        "the checker's run of launches whose inputs it cannot be given");
        return;
    }

    double spare = has_time && launch->novelty != NEW_VALUES ? whole_launch_seconds : 0;
    *verdict = check_launch(sampling->checkers[thread_index], alone, launch->call->began, spare);
    allowance_after(sampling,
                    launch->novelty == NEW_VALUES ? verdict->seconds : verdict->further_seconds);
    if (verdict->violations.count == 0)
        g_clear_pointer(&verdict->trace, trace_free);
}

static double estimate_whole_seconds(const struct sampling *sampling)
{
    const struct launch_plan *plan = sampling->check->plan;
    double seconds = 0;
    double items = 0;
    for (size_t i = 0; i < plan->launches.count; i++) {
        seconds += sampling->verdicts[i].whole_seconds;
        items += (double)sampling->verdicts[i].items;
    }
    return items > 0 ? seconds / items * plan->items : 0;
}

static void sample_all(struct sampling *sampling, struct thread_pool *pool)
{
    const struct launch_plan *plan = sampling->check->plan;
    double allowance = sampling->allowance;
    for (enum novelty novelty = NEW_KERNEL; novelty < NOVELTY_COUNT; novelty++) {
        for (size_t i = 0; i < plan->launches.count; i++) {
            if (plan->launches.items[i].novelty == novelty)
                *list_add(&sampling->batch) = i;
        }

        if (novelty == NEW_VALUES)
            sampling->allowance = allowance + allowed_share * estimate_whole_seconds(sampling);
        thread_pool_run(pool, (int)sampling->batch.count, sample_launch, sampling);
        g_free(TAKE(sampling->batch).items);
    }
}

static void take_verdict(struct kernel_check *check, struct planned_launch *planned,
                         const struct launch_verdict *verdict)
{
    const struct call *launch = planned->call;
    struct coverage *coverage = &check->result->coverage;
    if ((verdict->items_checked > 0 || verdict->was_too_slow) && planned->is_distinct) {
        coverage->sampled++;
        coverage->items += verdict->items;
        coverage->items_checked += verdict->items_checked;
    }

    planned->needs_watch = verdict->items_checked < verdict->items;
    FOR_EACH (gap, verdict->gaps)
        coverage_add_gap(coverage, call_kernel_name(check->plan->trace, launch), "%s", *gap);
    FOR_EACH (violation, verdict->violations) {
        planned->needs_watch &= violation->violation.length == 0;
        kernel_check_add(check, verdict->trace, launch, violation, check->checker);
    }
}

static double default_patience(const struct launch_plan *plan)
{
    double kernels = 0;
    FOR_EACH (launch, plan->launches)
        kernels += launch->novelty == NEW_KERNEL;
    return MAX(shared_patience / MAX(kernels, 1), least_patience);
}

void check_samples(struct kernel_check *check, double patience)
{
    size_t count = check->plan->launches.count;
    g_autofree struct launch_verdict *verdicts = g_new0(struct launch_verdict, count);
    struct sampling sampling = {check, .verdicts = verdicts,
                                .allowance = MAX(least_allowance, patience)};

    AUTO(thread_pool) pool = thread_pool_new((int)MIN(g_get_num_processors(), MOST_THREADS));
    for (int i = 0; i < MOST_THREADS; i++) {
        sampling.checkers[i] = launch_checker_new(check->checker, check->run->trusted);
        launch_checker_set_patience(sampling.checkers[i],
                                    patience > 0 ? patience : default_patience(check->plan));
    }
    sample_all(&sampling, pool);
    for (int i = 0; i < MOST_THREADS; i++)
        launch_checker_free(sampling.checkers[i]);

    for (size_t i = 0; i < count; i++) {
        take_verdict(check, &check->plan->launches.items[i], &verdicts[i]);
        launch_verdict_clear(&verdicts[i]);
    }
}
