/* A kernel launch with all that belongs to it, gathered from the calls before it. */
#pragma once

#include "core/model/index.h"

enum {
    MAX_DIMENSIONS = 3,
    MAX_ARGUMENTS = 1024, /* later ones are not followed */
};

struct launch_argument {
    bool is_set;
    const struct value *value; /* never NULL; the trace owns it */
    uint64_t size;             /* in bytes; all that local memory has */
    const struct call *setter; /* the call that bound it, which may be the launch itself */
};

struct launch {
    const struct call *call;
    uint32_t kernel;
    const char *name; /* the trace owns it; never NULL */
    uint32_t program;
    int dimensions;
    uint64_t offset[MAX_DIMENSIONS];
    uint64_t global[MAX_DIMENSIONS];
    uint64_t local[MAX_DIMENSIONS]; /* zeros where the driver chose */
    LIST_OF(struct launch_argument) arguments;
};

/*
 * For any call on a kernel, or false; only a launch has ranges. The arguments reach to the last
 * that is bound, through clones too. A call that binds one counts for itself, even if it failed.
 */
bool model_launch(const struct model *model, const struct call *call, struct launch *launch);

/* The name of the kernel that the call is on, or NULL. */
const char *call_kernel_name(const struct trace *trace, const struct call *call);

void model_index_bindings(struct model *model);

void launch_clear(struct launch *launch);

/* "global 1024x8, local 64x1". The caller frees it. */
char *launch_range_text(const struct launch *launch);
