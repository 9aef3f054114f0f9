#include "minimizer/search/time_budget.h"

enum {
    LOOK_MICROSECONDS = 10 * 1000
};

/* With the lock. */
static void update(struct time_budget *budget)
{
    int64_t left = budget->limit ? budget->limit - g_get_monotonic_time() : INT64_MAX;
    if (left <= budget->reserve || (budget->stop && *budget->stop))
        budget->stops_search = true;

    budget->is_over = left <= 0;
    budget->cancels_replays = budget->is_confirming ? budget->is_over : budget->stops_search;
}

/* The user's flag is set by a signal handler, which cannot wake a thread. */
static void *watch(void *context)
{
    struct time_budget *budget = context;
    LOCK_SCOPE(&budget->lock);
    while (!budget->is_freed) {
        update(budget);
        g_cond_wait_until(&budget->changed, &budget->lock,
                          g_get_monotonic_time() + LOOK_MICROSECONDS);
    }
    return NULL;
}

static int64_t microseconds(double seconds)
{
    return (int64_t)(MIN(seconds, INT32_MAX) * G_USEC_PER_SEC);
}

struct time_budget *time_budget_new(int64_t started, double seconds, const atomic_bool *stop)
{
    struct time_budget *budget = g_new0(struct time_budget, 1);
    budget->limit = seconds > 0 ? started + microseconds(seconds) : 0;
    budget->stop = stop;
    g_mutex_init(&budget->lock);
    g_cond_init(&budget->changed);
    budget->watcher = g_thread_new("budget", watch, budget);
    return budget;
}

void time_budget_free(struct time_budget *budget)
{
    g_mutex_lock(&budget->lock);
    budget->is_freed = true;
    g_cond_signal(&budget->changed);
    g_mutex_unlock(&budget->lock);

    g_thread_join(budget->watcher);
    g_mutex_clear(&budget->lock);
    g_cond_clear(&budget->changed);
    g_free(budget);
}

void time_budget_reserve(struct time_budget *budget, double seconds)
{
    LOCK_SCOPE(&budget->lock);
    budget->reserve = microseconds(seconds);
    update(budget);
}

void time_budget_set_confirming(struct time_budget *budget, bool is_confirming)
{
    LOCK_SCOPE(&budget->lock);
    budget->is_confirming = is_confirming;
    update(budget);
}

bool time_budget_stops_search(struct time_budget *budget)
{
    LOCK_SCOPE(&budget->lock);
    update(budget);
    return budget->stops_search;
}
