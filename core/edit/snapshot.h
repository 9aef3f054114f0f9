/* Memory as a replay found it before some call. */
#pragma once

#include "core/base/list.h"

/* Where an object's memory lay in the worker. */
struct placement {
    uint32_t object;
    uint64_t address;
    uint64_t size;
    bool guarded;
};

struct contents {
    uint32_t object;
    GBytes *bytes; /* an image's rows have no padding */
};

struct placement_list {
    struct placement *items;
    size_t count;
};

struct contents_list {
    struct contents *items;
    size_t count;
};

/* It owns nothing. */
struct snapshot {
    struct placement_list placements;
    struct contents_list contents;
};
