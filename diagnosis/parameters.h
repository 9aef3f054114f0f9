/* What a kernel's parameter is, going by its type as written. */
#pragma once

#include "diagnosis/context.h"

enum parameter_kind {
    PARAMETER_UNKNOWN, /* a struct, or hidden by a macro or a typedef */
    PARAMETER_NUMBER,
    PARAMETER_BUFFER, /* a pointer to global or constant memory */
    PARAMETER_LOCAL,
    PARAMETER_IMAGE,
    PARAMETER_SAMPLER,
};

enum parameter_kind parameter_kind(const struct launch_argument *argument);

/* Whether the type has the word, with or without two underscores before it. */
bool parameter_is(const struct launch_argument *argument, const char *word);

/* "global const float4" for "global const float4 *restrict"; NULL for what is no pointer. */
const char *pointee_type(struct diagnosis_context *context, const struct launch_argument *argument);

/* The value that the argument was set to; a VALUE_NULL where it was not. */
const struct value *argument_value(const struct launch_argument *argument);
