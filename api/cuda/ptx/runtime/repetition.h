/* Whether the values that steer the followed thread come back in a cycle, through all its history.
 */
#pragma once

#include "api/cuda/ptx/text/syntax.h"

enum repetition {
    REPEATS_NOT,
    REPEATS_SO_FAR, /* some come from memory or threads that may yet change them */
    REPEATS_FOREVER,
};

enum repetition find_repetition(const struct ptx_function *kernel, bool have_others_run);
