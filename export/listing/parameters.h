/* The names and types of kernels' parameters, read from each source once. */
#pragma once

#include "core/trace/trace.h"
#include "source/text/declarations.h"

struct parameter {
    char *name; /* NULL where it is not a plain one */
    bool is_pointer;
    struct number_type type; /* what it is or points to; its name is NULL where it is no number */
};

struct parameters;

/* The trace must outlive it. */
struct parameters *parameters_new(const struct trace *trace);
void parameters_free(struct parameters *parameters);

/* The parameter that a call sets, or NULL where it sets none or the source does not show it. */
const struct parameter *parameter_set_by(const struct parameters *parameters,
                                         const struct call *call);

/* The object that a call gives to a kernel, or 0. Bytes for a number are never a handle. */
uint32_t object_set_by(const struct parameters *parameters, const struct call *call);
