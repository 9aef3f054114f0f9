/*
 * Follows a bad value back through copies and earlier kernels to the call of the host that gave it.
 * Each step is shown by a replay with that input changed.
 */
#pragma once

#include "diagnosis/runs/inputs.h"

/*
 * ", written by the launch of locate (…) from element 6 of `x` (which is NaN), written by …", for
 * an input of the launch at fault; "" where nothing is known.
 */
const char *history_phrase(struct diagnosis_context *context, const struct element *element);

/*
 * The input of the launch at fault without which the sample's value is good, with its history:
 * "element 6 of `x` (which is NaN), written by …". NULL where none is shown.
 */
const char *deciding_input_phrase(const struct sample *sample);
