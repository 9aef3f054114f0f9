/*
 * Launches that are compared together, as many as their memory allows. One replay on the reference
 * device gives each its inputs; every other device runs it from those.
 */
#pragma once

#include "compare/latitude.h"
#include "compare/request.h"
#include "runner/replay_once.h"
#include "source/clang/device_macros.h"

/* One of those whose results are compared. */
struct party {
    const char *name;
    const struct device *device; /* NULL for the application */
    bool is_too_slow;            /* it ran out of time, and gets no more work */
};

enum {
    REFERENCE /* the first party */
};

/* What lasts for a whole comparison. */
struct session {
    const struct compare_request *request;
    struct trace *trace; /* the report's, on one thread and with repeated launches written out */
    struct model *model;
    struct source_target *target;
    struct source_reader *reader;
    LIST_OF(struct party) parties;
    bool has_faulted;       /* some device, which is no reason to call the results the same */
    uint64_t checker_items; /* the work-items that the checker has been given so far */

    GHashTable *latitudes;   /* by kernel */
    GHashTable *verdicts;    /* by kernel: whether the checker has objected to it */
    struct string_list gaps; /* sentences on what was not compared */
};

/* Adds it unless it is there. */
void session_add_gap(struct session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

const struct kernel_latitude *session_latitude(struct session *session, uint32_t kernel);

enum extent {
    EXTENT_NONE,
    EXTENT_WHOLE,
    EXTENT_SOME_GROUPS, /* so only what it changed counts */
    EXTENT_READ_BACK,   /* by the application; the rest is the reference's */
};

struct results {
    enum extent extent;
    struct contents_list after;
};

struct compared_launch {
    struct launch launch;
    struct id_list outputs; /* the allocations that it may write */
    struct contents_list before;
    struct results *results; /* one for each party */
    bool is_suspect;         /* some party's results are not the reference's, bit for bit */
};

struct batch {
    struct session *session;
    LIST_OF(struct compared_launch) launches;
    struct placement_list placements; /* on the reference device */
    GHashTable *variants;             /* for variants.h */
};

void batch_add_launch(struct batch *batch, const struct call *call);
void batch_clear(struct batch *batch);

/* The launch with only the calls that it needs, and with its inputs; or NULL. */
struct trace *batch_isolate(const struct batch *batch, const struct compared_launch *launch);
