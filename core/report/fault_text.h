/* A fault in words. The caller frees each string. */
#pragma once

#include "core/report/symptoms/symptom.h"
#include "core/trace/table.h"

/* What was seen: "SIGSEGV on a read of address 0x7f3a10". */
char *fault_text(const struct fault *fault);

/* Where it lies, as a sentence: "The crash lies outside OpenCL: …". */
char *fault_place_text(const struct fault *fault, enum api_id api);
