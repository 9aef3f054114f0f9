/* What reading source needs to know about an API's language. */
#pragma once

#include "core/report/device_info.h"
#include "core/trace/trace.h"
#include "source/text/facts.h"

/* What a kernel depends on, besides its arguments and its own global id. */
enum kernel_use {
    USES_BARRIER = 1 << 0,      /* or anything else that the items of a group do together */
    USES_LOCAL_MEMORY = 1 << 1, /* in a parameter or an array */
    USES_GROUP_IDS = 1 << 2,    /* its place in its group, or the group's place or size */
    USES_LINEAR_IDS = 1 << 3,   /* ids that a part of the range cannot be made to keep */
    USES_FIXED_GROUP = 1 << 4,  /* it requires a size of group */
    USES_ANYTHING = (1 << 5) - 1,
};

/* A macro that a device's compiler defines, or one that it does not, whose `value` is NULL. */
struct macro_list {
    struct pair *items;
    size_t count;
};

struct api_source {
    /* The attribute by which a kernel requires a size of group. */
    const char *group_attribute;

    /* The enum kernel_use that a built-in function or a keyword brings. */
    unsigned (*use_of)(const char *word);

    /* Notes in `type` what one of its words says, such as an address space. False for no keyword.
     */
    bool (*read_type_word)(const char *word, struct source_type *type);

    /* Adds the arguments that make clang read the language as these options and macros ask. */
    void (*add_clang_arguments)(const char *options, const struct macro_list *macros,
                                struct string_list *arguments);

    /* Adds those of the macros `names` that the description of a device decides. */
    void (*describe_macros)(const struct device_info *device, const char *options,
                            const struct string_list *names, struct macro_list *macros);

    /* A trace that has `size` bytes of the string `expression` in its one buffer at its last call.
     */
    struct trace *(*string_probe)(const char *prelude, const char *expression, const char *options,
                                  size_t size);
};

extern const struct api_source *const api_sources[API_ID_COUNT];
