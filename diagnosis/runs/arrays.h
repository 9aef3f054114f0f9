/* The arrays that the kernel at fault declares, itself or in functions that it calls. */
#pragma once

#include "diagnosis/context.h"

enum array_space {
    ARRAYS_PRIVATE,
    ARRAYS_LOCAL,
};

struct array {
    const char *name; /* the diagnosis context owns it */
    int line;
    uint64_t size; /* in bytes */
};

struct array_list {
    struct array *items;
    size_t count;
};

/* Empty where a compiler cannot be asked for their sizes. Those inside an #if are left out. */
struct array_list kernel_arrays(struct diagnosis_context *context, enum array_space space);
void array_list_clear(struct array_list *arrays);
