/* The arguments that are OpenCL's own structs and arrays, as C expressions. */
#pragma once

#include "export/c/words.h"

/* NULL for any other. */
const char *opencl_c_argument(const struct c_argument *argument);
