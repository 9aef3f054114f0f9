/* Each row of the table as calls of the driver in C. */
#pragma once

#include "export/c/helpers.h"

enum cuda_c_need {
    NEEDS_OWN_KERNELS = C_OF_API,
    NEEDS_GUARD = C_OF_API << 1,
    NEEDS_GUARDED_FREE = C_OF_API << 2,
};

void cuda_c_write_call(struct listing *listing, const struct call *call);
