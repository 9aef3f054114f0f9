/* Pointers into built-in variables. SYCL's compilers read one id through a cast or an access chain.
 */
#pragma once

#include "api/opencl/spirv/module.h"

struct id_pointer {
    enum spirv_built_in kind;
    const struct instruction *pointee; /* its type */
    uint64_t offset;                   /* in bytes */
    bool is_constant;                  /* else `offset` says nothing */
};

/* From ids, those of the variables too, to a struct id_pointer. The caller frees the table. */
GHashTable *spirv_id_pointers(const struct spirv *module);
