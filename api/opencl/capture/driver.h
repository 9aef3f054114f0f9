/* What OpenCL's part of the recorder shares. */
#pragma once

#include "api/opencl/table/types.h"
#include "core/journal/record.h"

/* The functions that calls are forwarded to. Never call one under the lock: drivers call back. */
extern cl_icd_dispatch driver;

/* A call's argument by the parameter's name; 0 where it has no such parameter. */
static inline uint64_t word_named(const struct journal_record *record, const char *name)
{
    int position = api_find_parameter(record->call, name);
    return position == API_NONE ? 0 : record->words[position];
}
