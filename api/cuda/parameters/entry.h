/* What a module's code says about the kernel of a launch. */
#pragma once

#include "core/model/model.h"

struct entry_parameter {
    uint64_t offset; /* in a buffer of them all */
    uint64_t size;
    bool is_float;
};

struct kernel_entry {
    const struct call *load; /* of its module, or NULL */
    char *symbol;            /* or NULL */

    /* From its PTX. */
    bool has_ptx;
    LIST_OF(struct entry_parameter) parameters;
    uint64_t most_threads;     /* by its launch bounds, or 0 */
    uint64_t required_threads; /* or 0 */
};

struct kernel_entry kernel_entry_of(const struct model *model, const struct launch *launch);
void kernel_entry_clear(struct kernel_entry *entry);
