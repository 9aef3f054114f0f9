/*
 * A pack is a list of byte strings in one piece: each has its length in a word, and is padded to
 * whole words. Like all in this folder it needs libc alone and stays off the heap, as the recorder
 * and the handler both use it.
 */
#pragma once

#include <stdint.h>

#include "source/includes/slice.h"

/* A growing buffer; all zero is an empty one. Where memory runs out it stops growing. */
struct pack {
    char *bytes;
    size_t size;
    size_t capacity;
};

void pack_clear(struct pack *pack);
#define SCOPED_PACK __attribute__((cleanup(pack_clear))) struct pack

static inline struct slice pack_slice(const struct pack *pack)
{
    return (struct slice){pack->bytes, pack->size};
}

/* These stand in the place of a length. */
#define PACK_NULL UINT64_MAX
#define PACK_UNREADABLE (UINT64_MAX - 1)

void pack_add(struct pack *pack, const void *bytes, size_t size);
void pack_add_text(struct pack *pack, const char *text); /* which may be NULL */
void pack_add_mark(struct pack *pack, uint64_t mark);

/* Appends bare bytes, with no length. */
void pack_append(struct pack *pack, const void *bytes, size_t size);

/* Appends a regular file of `limit` bytes at most. False where there is no such file. */
bool pack_append_file(struct pack *pack, const char *path, size_t limit);

/*
 * Takes the first string off `rest`; false at the end, or where the pack is damaged. A mark gives
 * an empty string with no bytes.
 */
bool pack_next(struct slice *rest, struct slice *string);

/* Whether the next string is PACK_UNREADABLE. */
bool pack_next_is_unreadable(struct slice rest);
