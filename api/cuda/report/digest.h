#pragma once

#include "core/trace/call.h"

/* Of the kernel's PTX where there is any, else of its symbol, which has its parameters' types. */
char *cuda_compiled_digest(const struct call *module_maker, const struct call *kernel_maker);
