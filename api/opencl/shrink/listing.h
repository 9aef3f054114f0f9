/* A SPIR-V module as spirv-dis lists it, and the removal of what nothing uses. Any text is
 * accepted. */
#pragma once

#include "core/base/list.h"

struct listed {
    GStrv words;        /* NULL once it is removed */
    const char *result; /* "%12", or NULL */
    const char *opcode;
    char **operands; /* which end in NULL */
    size_t count;
};

struct spirv_listing {
    struct listed *items;
    size_t count;
};

struct spirv_listing spirv_listing_read(const char *text);
void spirv_listing_clear(struct spirv_listing *listing);

/* Makes the instruction the one of that line; NULL removes it. */
void listed_set(struct listed *instruction, const char *line);

/* Whether it is still there, with an opcode that the pattern matches. */
bool listed_is(const struct listed *instruction, const char *pattern);

/* "" past the last. */
const char *listed_operand(const struct listed *instruction, size_t index);

/* Whether it does more than to give a value: a store, a call, a barrier, a volatile load. */
bool listed_has_effect(const struct listed *instruction);

/* The text of all that the entry points need. The caller frees it. */
char *spirv_listing_write_used(const struct spirv_listing *listing);
