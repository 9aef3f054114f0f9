/* A kernel's fault, of which CUDA's tools and bindings each tell a part. */
#pragma once

#include "import/records.h"

#define CUDA_PLATFORM "NVIDIA CUDA"

/* Begins a crash of CUDA's, or goes on with the device fault that the text has told of so far. */
struct crash *cuda_begin_crash(struct crashes *crashes, const struct match *record,
                               enum fault_kind kind);

/* The same for a device fault. Its words replace those before, unless they are an assertion. */
struct crash *cuda_begin_fault(struct crashes *crashes, const struct match *record,
                               struct span words);

/* Each is three numbers with commas between. The first thread that is named stays. */
void cuda_set_thread(struct crash *crash, struct span thread, struct span block);

extern const struct rule cuda_assertion_rules[];
extern const struct rule cuda_debugger_rules[];
extern const struct rule cuda_error_rules[];
extern const struct rule cuda_sanitizer_rules[];
