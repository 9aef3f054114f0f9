/* Where a kernel's parameters lie. A launch's record holds this, and then their bytes. */
#pragma once

#include "core/journal/record.h"

enum {
    MOST_PARAMETERS = 1024,
    LARGEST_PARAMETERS = 32764,
};

struct parameter_layout {
    uint32_t count;
    uint32_t size; /* of all, with the padding between */
    struct parameter_place {
        uint16_t offset;
        uint16_t size;
    } places[];
};

static inline size_t parameter_layout_size(uint32_t count)
{
    return journal_padded(sizeof(struct parameter_layout) + count * sizeof(struct parameter_place));
}
