/* Each row of the table as PyCUDA makes it. */
#pragma once

#include "export/python/data.h"

enum cuda_python_need {
    NEEDS_COMPILER = PYTHON_OF_API,
    NEEDS_GUARDED_MEMORY = PYTHON_OF_API << 1,
};

void cuda_python_write_call(struct listing *listing, const struct call *call);

/* An int: that of a VALUE_POINTER into the device's memory, or any other address as it is. */
const char *cuda_python_address(struct listing *listing, const struct value *pointer);
