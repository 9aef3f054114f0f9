/* Chooses the launches of a trace that the checker gets to see. */
#pragma once

#include "check/coverage.h"
#include "core/edit/snapshot.h"
#include "core/model/device_memory.h"

/* A launch's shape is its kernel's source, its range, and the sizes of its memory. */
enum novelty {
    NEW_KERNEL,
    NEW_SHAPE,
    NEW_VALUES, /* of its arguments, or it is the last of its shape */
    NOVELTY_COUNT,
};

struct planned_launch {
    const struct call *call;
    enum novelty novelty;
    bool is_distinct;            /* else an earlier launch differs from it in its data alone */
    struct id_list unwritten;    /* the buffers that nothing has written yet */
    bool has_inputs;             /* a replay has read them, */
    struct contents_list inputs; /* as they were before it ran */
    bool needs_watch; /* the checker has run only a part, in which no array was overrun */
};

struct launch_plan {
    const struct trace *trace;
    const struct model *model;
    LIST_OF(struct planned_launch) launches; /* in the trace's order */
    GHashTable *unfaithful; /* the launches whose data the trace does not hold exactly */
    double items;           /* of all launches */
};

/* It counts the launches in `coverage`. The model must outlive it. */
struct launch_plan launch_plan_new(const struct model *model, struct coverage *coverage);
void launch_plan_clear(struct launch_plan *plan);

/* The launch's entry, which is added if need be. Earlier pointers to entries become stale. */
struct planned_launch *launch_plan_include(struct launch_plan *plan, const struct call *call);
