/*
 * Rewrites kernels so that they print the bad values at chosen sites, on any device: a float that
 * the integer which it is cast to cannot hold, or an index outside an array of fixed size.
 */
#pragma once

#include "diagnosis/context/api_rules.h"
#include "runner/replay_once.h"
#include "source/clang/node.h"

enum site_kind {
    SITE_CONVERSION,
    SITE_INDEX,
};

struct site {
    enum site_kind kind;
    uint32_t program;
    int line;             /* in the text that program_source() gives */
    const char *function; /* that it stands in */
    const char *array;    /* of an index, as written */
    struct conversion conversion;
    struct bounds bounds;
    size_t begin; /* of the value, in the expanded text */
    size_t end;
};

struct watch {
    LIST_OF(struct site) sites;
    const struct api_rules *rules;
    GHashTable *texts; /* from each program that libclang can read to its expanded text */
};

/* Made when first asked for. The context owns it. */
const struct watch *context_watch(struct diagnosis_context *context);

size_t watch_count(const struct watch *watch, enum site_kind kind);

/* Which of the watched sites go on with 0 in place of a bad value. */
struct replacement {
    bool is_everywhere;
    const struct site *only; /* or NULL */
};

/* A copy of `trace` that watches the sites of one kind. */
struct trace *trace_with_watch(const struct trace *trace, const struct watch *watch,
                               enum site_kind kind, struct replacement replacement);

struct bad_value {
    const struct site *site;
    uint64_t work_item[MAX_DIMENSIONS];
    int64_t index;
    double number;
};

struct bad_value_list {
    struct bad_value *items;
    size_t count;
};

/* What such a trace printed in a replay, in order. */
struct bad_value_list watch_read(const struct watch *watch, const struct replay_result *result);
void bad_value_list_clear(struct bad_value_list *values);
