/* Works out which commands were unfinished at the fault, and so which launches may have run. */
#pragma once

#include "collector/handler/reader/reading.h"

/* Right after reading_index(). Marks the outstanding steps, and sets the launches in flight. */
void window_find(struct reading *reading, struct inflight_calls *inflight);
