/* Keeps the time spent on the application's data to a small share of its run. Needs the lock. */
#pragma once

#include "collector/recorder/journal/session.h"

/* Each has a budget of its own, so that large copies never crowd out small ones. */
enum copy_purpose {
    FOR_SMALL_COPIES,
    FOR_LARGE_COPIES,
    FOR_CHECKPOINTS,
    FOR_COMPARISONS,
    FOR_ADDRESSES,
    COPY_PURPOSES
};

/* How many bytes may be handled now. */
size_t copy_budget_left(enum copy_purpose purpose);
void copy_budget_spend(enum copy_purpose purpose, size_t bytes);

/* Spends them if they are left. */
bool copy_budget_take(enum copy_purpose purpose, size_t bytes);
