/* A kernel launch with all that belongs to it, gathered from the calls before it. */
#pragma once

#include "core/trace/trace.h"

enum {
    MAX_DIMENSIONS = 3
};

struct launch_argument {
    char *name;                /* from the source; NULL where it does not show them plainly */
    char *type;                /* as written: "global const float4 *" */
    const struct call *setter; /* the last call that set it, or NULL; the trace owns it */
};

struct launch {
    const struct call *call;
    uint32_t kernel;
    const char *name; /* the trace owns it; never NULL */
    uint32_t program; /* for a linked one, the unit that defines the kernel */
    int dimensions;
    uint64_t offset[MAX_DIMENSIONS];
    uint64_t global[MAX_DIMENSIONS];
    uint64_t local[MAX_DIMENSIONS]; /* zeros where the driver chose */
    LIST_OF(struct launch_argument) arguments;
};

/* For any call with a `kernel` argument; only a launch has ranges. False for other calls. */
bool launch_describe(const struct trace *trace, const struct call *call, struct launch *launch);
void launch_clear(struct launch *launch);

/* The memory object, sampler or SVM region that an argument is, or 0. */
uint32_t launch_argument_object(const struct launch_argument *argument);

/* "12", "(1.5, 0, 0, 1)", "mem7, 4096 bytes", "1024 bytes of local memory". The caller frees it. */
char *launch_argument_text(const struct trace *trace, const struct launch *launch, size_t index);

/* "global 1024x8, local 64x1". The caller frees it. */
char *launch_range_text(const struct launch *launch);
