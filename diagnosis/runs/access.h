/* A kernel's access outside its memory, however it was found. */
#pragma once

#include "core/model/launch.h"
#include "core/report/symptoms/symptom.h"

struct bad_access {
    const struct call *launch;
    enum fault_access direction;
    const char *space;         /* "local", "private" or "constant"; NULL for a buffer */
    uint64_t size;             /* in bytes, or 0 */
    uint32_t object;           /* the buffer that it was meant for, or 0 */
    int64_t offset;            /* from that buffer's start */
    const struct site *array;  /* the subscript of a fixed array that it goes through, or NULL */
    int64_t index;             /* in that array */
    struct named_memory named; /* where it is measured, `offset` counts from its start */
    bool is_null;              /* through a null pointer */
    int line;                  /* or 0 */

    bool has_work_item;
    bool is_whole_group; /* only the work-group is known, which starts at that work-item */
    bool needs_no_group; /* the kernel has barriers, but the work-item makes it by itself too */
    uint64_t work_item[MAX_DIMENSIONS];

    bool is_checked; /* the checker reported it */
};
