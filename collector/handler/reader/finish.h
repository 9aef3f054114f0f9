/* Makes the steps the trace's calls: in order, folded, numbered afresh, and with their sites. */
#pragma once

#include "collector/handler/reader/reading.h"

/* The witness's calls stay entries of their own. */
void finish_trace(struct reading *reading, const struct fault_witness *witness);

/* Adds the journal's two sites to the trace as one, and gives its number; 0 where there is none. */
uint32_t finish_add_site(struct reading *reading, uint16_t native, uint16_t python);
