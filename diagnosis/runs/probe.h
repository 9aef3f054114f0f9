/* Asks a compiler about the source of the kernel at fault, since tokens cannot see through macros.
 */
#pragma once

#include "diagnosis/context.h"

/*
 * Evaluates constant expressions, such as "sizeof(particle)", at the end of that source. `values`
 * has room for one each. False where they do not compile or nothing can be run.
 */
bool probe_source(struct diagnosis_context *context, const struct string_list *expressions,
                  uint64_t *values);

struct layout {
    uint64_t size;
    uint64_t alignment;
    bool is_built_in; /* a scalar or a vector, as far as the tokens show */
};

/* Of what a pointer argument of that kernel points to; zeros where that is not known. */
struct layout pointee_layout(struct diagnosis_context *context,
                             const struct launch_argument *argument);
