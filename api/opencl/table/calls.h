/*
 * OpenCL's rows of the table, as ids (CALL_clFinish) and positions of arguments
 * (clCreateBuffer_size). It needs no OpenCL header and nothing but libc.
 */
#pragma once

#include "api/opencl/table/notation.h"
#include "core/trace/table.h"

/* clang-format off */
enum {
    BEFORE_OPENCL_CALLS = FIRST_API_CALL - 1,
#define API_CALL(name, ...) CALL_##name,
#include "api/opencl/table/calls.def"
#define API_CALL(name, ...) CALL_##name,
#include "api/opencl/table/usm_calls.def"
    AFTER_OPENCL_CALLS
};

#define API_CALL API_POSITIONS
#include "api/opencl/table/calls.def"
#define API_CALL API_POSITIONS
#include "api/opencl/table/usm_calls.def"
/* clang-format on */

static inline bool is_usm_call(call_id id)
{
    return id >= CALL_clHostMemAllocINTEL && id < AFTER_OPENCL_CALLS;
}
