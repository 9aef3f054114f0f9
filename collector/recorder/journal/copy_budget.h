/* Keeps the time spent on the application's data to a small share of its run. Needs the lock. */
#pragma once

#include "collector/recorder/journal/session.h"

/* Each has an allowance of its own, so that large copies never crowd out small ones. */
enum ration {
    RATION_SMALL_COPIES,
    RATION_LARGE_COPIES,
    RATION_CHECKPOINTS,
    RATION_COMPARISONS,
    RATION_ADDRESSES,
    RATIONS
};

/* How many bytes may be handled now. */
size_t ration_left(enum ration ration);
void ration_spend(enum ration ration, size_t bytes);

/* Spends them if they are left. */
bool ration_take(enum ration ration, size_t bytes);
