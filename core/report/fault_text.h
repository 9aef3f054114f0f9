/* A fault in words. The caller frees each string. */
#pragma once

#include "core/report/fault.h"

/* What was seen: "SIGSEGV on a read of address 0x7f3a10". */
char *fault_text(const struct fault *fault);

/* Where it lies, as a sentence: "The crash lies outside OpenCL: …". */
char *fault_place_text(const struct fault *fault);

/* The kind of a SIGFPE, as in "floating-point division by zero"; else NULL. It is not freed. */
const char *fault_arithmetic_text(const struct fault *fault);
