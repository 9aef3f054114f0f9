/*
 * A trace as JSON lines, with its larger byte strings beside them as blobs. This is the form in
 * report files and in the database; docs/reference/formats.md describes it.
 */
#pragma once

#include "core/trace/trace.h"

enum {
    TRACE_FORMAT = 2,
    TRACE_LINE_LIMIT = 4 << 20,
    TRACE_ENTRY_LIMIT = 2 << 20, /* lines */
};

struct packed_trace {
    GBytes *lines;
    GHashTable *blobs; /* from a digest's text to its GBytes */
};

GHashTable *blob_table_new(void);
void packed_trace_clear(struct packed_trace *packed);

struct packed_trace trace_pack(const struct trace *trace);

/* Checks that calls are in order, values suit their parameters, and objects and blobs exist. */
MUST_CHECK struct error *trace_unpack(const struct packed_trace *packed, struct trace **trace);
