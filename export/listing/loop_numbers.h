/* Writes out the numbers of folded steps: as literals, as formulas of the loops' variables, or from
 * tables. */
#pragma once

#include "export/listing/listing.h"

/* Afterwards the steps have no marks in their texts, and no numbers. */
void loop_numbers_write(struct listing *listing, struct steps *steps);
