/* Turns the journal's call sites into the trace's stacks. */
#pragma once

#include "collector/handler/reader/reading.h"

/* Those of the steps. */
void sites_add_all(struct reading *reading);

/* Adds the journal's two sites to the trace as one, and gives its number; 0 where there is none. */
uint32_t sites_add_one(struct reading *reading, uint16_t native, uint16_t python);
