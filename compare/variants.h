/*
 * Runs a batch's suspect launches again in ways that the specification allows as well. How far that
 * moves a result is how far it may differ between two correct devices.
 */
#pragma once

#include "compare/batch.h"

enum variant {
    VARIANT_NONE,
    VARIANT_REVERSED_ORDER,
    VARIANT_EXACT_ROUNDING,
    VARIANT_ERRORS_UP,
    VARIANT_ERRORS_DOWN,
    VARIANT_NUDGED_INPUTS,  /* as if the first operations on them had rounded the other way */
    VARIANT_NAN_GARBAGE,    /* in memory that is made without contents; it spreads to all results */
    VARIANT_FINITE_GARBAGE, /* likewise, for kernels that leave a NaN out */
    VARIANT_COUNT,
};

/*
 * For the application they are run on the reference device, through the whole trace. The batch owns
 * the results, whose extent is EXTENT_NONE where they could not be had.
 */
const struct results *variant_results(struct batch *batch, const struct compared_launch *launch,
                                      size_t party, enum variant variant);
