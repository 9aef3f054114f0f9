/* Makes the steps the trace's calls: in order, folded, numbered afresh, and with their sites. */
#pragma once

#include "collector/handler/reader/reading.h"

/* The witness's calls stay entries of their own. */
void finish_trace(struct reading *reading, const struct fault_witness *witness);
