/*
 * Ends a reduction in time. The search stops early enough for its result to be confirmed, or when
 * the user asks; at the limit itself, confirming stops too. Replays that are under way are cut off.
 */
#pragma once

#include <stdatomic.h>

#include "core/base/scope.h"

struct time_budget {
    atomic_bool stops_search;
    atomic_bool is_over;
    atomic_bool cancels_replays; /* the first of those while searching, else the second */

    GMutex lock;
    GCond changed;
    GThread *watcher;
    int64_t limit;   /* by g_get_monotonic_time(), or 0 */
    int64_t reserve; /* in its microseconds */
    const atomic_bool *stop;
    bool is_confirming;
    bool is_freed;
};

/* `seconds`, from `started`, may be 0 for no limit; `stop` is the user's flag, or NULL. */
struct time_budget *time_budget_new(int64_t started, double seconds, const atomic_bool *stop);
void time_budget_free(struct time_budget *budget);
DEFINE_AUTO(time_budget)

/* How long before the limit the search is to stop. */
void time_budget_reserve(struct time_budget *budget, double seconds);

void time_budget_set_confirming(struct time_budget *budget, bool is_confirming);

/* Looks at the clock and the user's flag now, and tells whether the search must stop. */
bool time_budget_stops_search(struct time_budget *budget);
