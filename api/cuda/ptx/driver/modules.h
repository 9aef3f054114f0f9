/* A loaded module, and its kernels, which are translated and built when first launched. */
#pragma once

#include "api/cuda/ptx/translate/translate.h"

struct loaded_module {
    struct ptx_module *text;
    const struct region **variables; /* NULL for those in shared memory */
    GHashTable *kernels;
};

struct loaded_kernel {
    struct loaded_module *module;
    const struct ptx_function *function;
    struct translation translation;
    translated_function *code; /* NULL before its first launch */
    bool *told_sites;
    int most_dynamic_shared; /* or 0 for the default */
};

/* Of a parameter in a buffer of them all; for the one after the last, the buffer's size. */
size_t kernel_parameter_offset(const struct loaded_kernel *kernel, size_t index);
