/* Gives the application's own memory its objects. */
#pragma once

#include "collector/handler/reader/reading.h"

static inline bool region_is_unplaced(const struct value *value)
{
    return value->kind == VALUE_POINTER && value->object == 0;
}

/* Ranges that overlap become one region, so that a replay has the same aliases. */
void regions_place(struct reading *reading);

/* Adds a hostFree for each region that a command still needed, but that was gone at the fault. */
void regions_note_lost(struct reading *reading, const struct inflight_calls *inflight);
