/* OpenCL's names for numbers, for text that people read or compile. */
#pragma once

#include "core/trace/table.h"

/* The number's name in that family, or NULL. For flags, the name of exactly these bits. */
const char *api_constant_name(enum api_constants family, int64_t number);

/* A C expression for the number: "CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR", else its digits. */
char *api_constant_text(enum api_constants family, uint64_t number);
