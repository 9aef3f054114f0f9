/* The changes to a trace that only an API can make. api/edit.c lists each API's. */
#pragma once

#include "core/model/launch.h"

/* A box of work-items, in work-items. */
struct range {
    uint64_t offset[MAX_DIMENSIONS];
    uint64_t global[MAX_DIMENSIONS];
    uint64_t local[MAX_DIMENSIONS]; /* zeros where the driver chooses */
};

struct api_edits {
    /* These make a call that has no place in a trace yet. */
    struct call *(*wait_for_queue)(const struct value *queue);
    struct call *(*copy_to_region)(const struct value *queue, struct value to,
                                   struct value from);          /* blocks */
    struct call *(*make_plain_queue)(const struct call *maker); /* in a way that all drivers know */
    struct call *(*make_kernel)(const struct value *program, const char *name);

    /* Has the maker of memory copy what its ROLE_READ_POINTER points to, not use it in place. */
    void (*copy_host_memory)(struct call *maker);

    /* The maker of a sub-buffer as that of a buffer of its own; `whole` made its parent. */
    struct call *(*detach_sub_buffer)(const struct call *maker, const struct call *whole);

    /* Has the maker of an image take its contents with no padding between rows. */
    void (*pack_contents)(struct call *maker);

    /* False, with nothing changed, for a range that this launch cannot be given. */
    bool (*set_range)(struct call *launch, const struct range *range);

    /* Source by which a kernel sees the ids and sizes of this launch on any part of its range. */
    char *(*whole_range_prelude)(const struct launch *launch);
};

extern const struct api_edits *const api_edits[API_ID_COUNT];

static inline const struct api_edits *call_edits(const struct call *call)
{
    return api_edits[call_api(call)->api];
}
