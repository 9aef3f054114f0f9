/*
 * The conditions that the OpenCL specification sets on a call's arguments. Each function gives the
 * first that the call breaks, with the values ("region[2] is 6; a 2D image needs 1"), or NULL.
 * Where the trace does not say enough, a condition counts as met.
 */
#pragma once

#include <inttypes.h>

#include "api/opencl/table/types.h"
#include "diagnosis/context/phrases.h"

/* All conditions, save that handles are valid.  */
const char *broken_condition(struct diagnosis_context *context, const struct call *call);

/* Its parts, each NULL for calls that it does not cover. */
const char *broken_buffer_condition(struct diagnosis_context *context, const struct call *call);
const char *broken_image_condition(struct diagnosis_context *context, const struct call *call);
const char *broken_kernel_condition(struct diagnosis_context *context, const struct call *call);
const char *broken_query_condition(struct diagnosis_context *context, const struct call *call);

/* An argument's number, and that of one of its items, by the parameter's name. */
static inline uint64_t number_of(const struct call *call, const char *parameter)
{
    return call_argument(call, parameter)->number;
}

static inline uint64_t memory_flags(const struct diagnosis_context *context, uint32_t object)
{
    const struct call *maker = model_object(context->model, object)->maker;
    return maker ? number_of(maker, "flags") : 0;
}

static inline uint64_t item_of(const struct call *call, const char *parameter, size_t index)
{
    return value_item(call_argument(call, parameter), index)->number;
}

/* a * b + c, or UINT64_MAX where that does not fit. */
static inline uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t result = 0;
    if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result))
        return UINT64_MAX;
    return result;
}
