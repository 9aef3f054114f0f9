/* What only an API can tell about making a trace smaller. api/shrinking.c lists each API's. */
#pragma once

#include "core/edit/operations.h"

enum module_tool {
    TOOL_LIST,         /* makes a module's listing */
    TOOL_ASSEMBLE,     /* and a module of that */
    TOOL_TIDY,         /* validates a module, and drops blocks that cannot be reached */
    TOOL_TIDY_INVALID, /* likewise, but validates nothing */
};

enum module_cut {
    CUT_EFFECT, /* a store, a read or a call goes */
    CUT_BRANCH, /* always goes one way, or an input stands for a result; one at a time */
    CUT_VALUE,  /* becomes 0 */
    MODULE_CUTS
};

/* For a program that comes compiled. The caller frees every text. */
struct api_module_edits {
    size_t (*count_instructions)(GBytes *module); /* 0 for bytes that are no module */

    /* Words with blanks between them, to be followed by the input, -o and the output. NULL where a
     * module is its own listing. */
    char *(*command)(enum module_tool tool, GBytes *module);

    /* These leave out of the listing all that has become unused. */
    char *(*trim)(const char *listing, const struct string_list *kernels); /* and its remarks */
    size_t (*count_cuts)(const char *listing, enum module_cut cut);
    char *(*with_cuts)(const char *listing, enum module_cut cut, size_t begin, size_t end);

    /* Or NULL. A number for each cut that stays the same while others are made. */
    uint64_t *(*name_cuts)(const char *listing, enum module_cut cut);
};

/* The ids of one work-item in a whole range. */
struct fixed_ids {
    struct range whole;
    const uint64_t *work_item;
    bool keeps_group; /* only those of its group count */
    bool keeps_type;  /* the numbers have the very type of the ids, and not the plainest */
};

struct api_shrinking {
    const struct api_module_edits *modules;

    /*
     * Or NULL. For a call whose program comes in several forms at once, copies of the trace in
     * which it has just one that passes can edit, the best first. Its kernels may lose their
     * templates' arguments from their names.
     */
    GPtrArray *(*editable_forms)(const struct trace *trace, size_t index);

    /* Source or a listing with numbers for these ids. NULL where a range can have an offset. */
    char *(*with_fixed_ids)(const char *code, const struct fixed_ids *ids);

    /* Of the device's pages, where guards lie around those and not around the host's; else 0. */
    uint64_t page_size;

    /*
     * Source that gives what the built-in `function` gives for that dimension in the whole launch,
     * when only `part` of it runs; `part` may be NULL for any. NULL where the built-in itself does.
     */
    char *(*whole_range_query)(const struct launch *launch, const struct range *part,
                               const char *function, int dimension);

    /* In pixels or layers, with 1 for a side that it lacks. False unless it has pixels of its own.
     */
    bool (*get_image_sides)(const struct call *maker, uint64_t sides[MAX_DIMENSIONS]);
    /* Sets them, and leaves the contents as they are. */
    void (*set_image_sides)(struct call *maker, const uint64_t sides[MAX_DIMENSIONS]);
    uint64_t (*pixel_size)(const struct call *maker);
};

extern const struct api_shrinking *const api_shrinkings[API_ID_COUNT];

static inline const struct api_shrinking *call_shrinking(const struct call *call)
{
    return api_shrinkings[call_api(call)->api];
}

/* The module that the call makes a program of, or NULL. */
static inline GBytes *call_module(const struct call *call)
{
    const struct value *module = call_value(call, MEANS_BINARY);
    return module->kind == VALUE_BYTES && module->bytes &&
                   call_shrinking(call)->modules->count_instructions(module->bytes) > 0
               ? module->bytes
               : NULL;
}
