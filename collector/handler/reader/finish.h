/* Makes the steps the trace's calls: in order, folded, numbered afresh, and with their sites. */
#pragma once

#include "collector/handler/reader/reading.h"

/* The calls in flight stay entries of their own. */
void finish_trace(struct reading *reading, const struct inflight_calls *inflight);
