/* Tells reproducers that are the same but for their names. */
#pragma once

#include "minimizer/passes/parsed_trace.h"

/* A digest of the calls and sources, given the call at fault. The caller frees it. */
char *parsed_trace_fingerprint(const struct parsed_trace *parsed, uint64_t call_number);
