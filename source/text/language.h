/* What reading source needs to know about an API's language. */
#pragma once

#include "core/base/tokens.h"
#include "core/model/launch.h"
#include "core/report/device_info.h"
#include "core/trace/trace.h"
#include "source/text/fields.h"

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

/* Where in a module an access was made. */
struct module_place {
    char *file; /* NULL, with no line, where it has no debug information */
    int line;
    bool has_work_item;
    uint64_t work_item[MAX_DIMENSIONS];
};

struct api_source {
    /* The attribute by which a kernel requires a size of group. */
    const char *group_attribute;

    /* Its own words that a kernel mostly does as well without; NULL ends them. Or NULL. */
    const char *const *decorations;

    /* What stands before a built-in's call so that a compiler keeps it, though its result is
     * unused. */
    const char *result_keeper;

    /* How the names of its source files end; NULL ends them. */
    const char *const *suffixes;

    /* Whether some device's compiler may define a macro of this name. */
    bool (*may_be_predefined)(const char *name);

    /* The enum kernel_use that a built-in function or a keyword brings. */
    unsigned (*use_of)(const char *word);

    /* Notes in `type` what one of its words says, such as an address space. False for no keyword.
     */
    bool (*read_type_word)(const char *word, struct source_type *type);

    /* Adds the arguments that make clang read the language as these options and macros ask. */
    void (*add_clang_arguments)(const char *options, const struct macro_list *macros,
                                struct string_list *arguments);

    /*
     * Or NULL. For a language that clang is not told of: what to declare before the source, which
     * the caller frees. The system's headers are then empty, and facts still come from tokens.
     */
    char *(*declare_built_ins)(const struct token_list *tokens);

    /* Adds those of the macros `names` that the description of a device decides. */
    void (*describe_macros)(const struct device_info *device, const char *options,
                            const struct string_list *names, struct macro_list *macros);

    /* A trace that has `size` bytes of the string `expression` in its one buffer at its last call.
     */
    struct trace *(*string_probe)(const char *prelude, const char *expression, const char *options,
                                  size_t size);

    /* The fields of the launch's arguments, without their values. NULL where none can be pointers.
     */
    struct field_list (*find_fields)(const struct model *model, const struct launch *launch);

    /* ---- For a program that comes compiled, as a module. Any bytes may be given. */

    /* Fills zeroed facts, or gives false for bytes that it cannot read. */
    bool (*read_module)(GBytes *module, struct source_facts *facts);

    /* The paths of the files that its debug information has lines of. */
    struct string_list (*module_files)(GBytes *module);

    /* False where the module shows that this is not the text of one of those. */
    bool (*module_was_made_from)(GBytes *module, GBytes *text);

    /* One whose kernels see this launch's ids and sizes on any part of its range; NULL for the
     * same. */
    GBytes *(*module_with_range_ids)(GBytes *module, const struct launch *launch);

    /* One in which an access to this address faults at a trap, an address that tells it; or NULL.
     */
    GBytes *(*module_with_traps)(GBytes *module, uint64_t address);

    /* For the module without its traps. `place` comes with the first work-item of those that ran.
     */
    bool (*module_read_trap)(GBytes *module, uint64_t trap, struct module_place *place);
};

extern const struct api_source *const api_sources[API_ID_COUNT];
