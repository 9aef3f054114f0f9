/* Works out which commands were unfinished at the fault, and so which launches may have run. */
#pragma once

#include "collector/handler/reader/reading.h"

/* Marks the outstanding steps, and sets the witness's launches. */
void window_find(struct reading *reading, struct fault_witness *witness);
