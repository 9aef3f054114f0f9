/* Which of a trace's calls a program makes, and in what form, in any language. */
#pragma once

#include "export/listing/listing.h"

/* Turns what the host stored in managed or pinned memory into copies, so that all is the device's.
 */
void calls_prepare(struct trace *trace);

/* Whether a program does as well without the call. */
bool call_is_idle(const struct listing *listing, const struct call *call);

/* NULL for the default stream. */
const struct variable *call_stream(const struct listing *listing, const struct call *call);

/* Whether a pointer is to the host's own memory. */
bool pointer_is_on_host(const struct listing *listing, const struct value *pointer);

/* The variable of an object or a pointer, if the program has made it by now; else NULL. */
const struct variable *made_variable(const struct listing *listing, const struct value *value);

/* The rows of a copy or a fill in two or three dimensions. */
struct rows {
    uint64_t width; /* in bytes */
    uint64_t height;
    uint64_t depth;
    uint64_t to_pitch;
    uint64_t to_slice; /* in bytes too */
    uint64_t from_pitch;
    uint64_t from_slice;
};

struct rows rows_of(const struct call *call);

/* What a fill repeats, and the size of that in bytes: 1, 2 or 4. */
uint32_t fill_pattern(const struct call *fill, unsigned *size);
