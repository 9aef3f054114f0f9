/* What the model keeps. Its users read `trace` and struct object_facts, and ask for the rest. */
#pragma once

#include "core/trace/api_model.h"
#include "core/trace/trace.h"

/* Something that changes during a trace. Each entry holds for the calls that begin after `since`.
 */
struct history_entry {
    uint64_t since;
    const struct call *cause; /* NULL where it is back to what it was at first */
};

struct history {
    struct history_entry *items;
    size_t count;
};

struct argument_history {
    uint32_t index;
    struct history setters;
};

/* Calls that failed have left no mark here. What is unknown, or does not apply, is 0. */
struct object_facts {
    const struct call *maker;
    uint32_t parent;  /* what it was made from; of a callback, what it was registered on */
    uint32_t context; /* a context's is itself */

    const struct call *end;       /* the release or free that left it ended when the trace ends */
    const struct call *stale_use; /* the first call that names it while it is ended */

    /* Of memory, which includes mappings and the host's regions. */
    enum memory_form form;
    uint32_t whole;           /* the allocation that holds its bytes: itself, unless it is a view */
    uint64_t offset;          /* in that */
    uint64_t size;            /* in bytes */
    const struct value *host; /* the VALUE_POINTER to memory that it uses in place */
    bool is_read_only;        /* for kernels */

    const struct call *build;       /* of a program: its last build, even one that failed */
    const struct call *signal;      /* of an event that the host must signal: the call that did */
    const struct call *last_queued; /* of a queue: its last command, or a later wait for it all */

    /* The model's own. */
    uint64_t references;
    size_t dependants;
    const struct call *gone; /* since this call, no dependant keeps it alive either */
    struct history ends;
    struct history disorder; /* of a queue */
    LIST_OF(struct argument_history) arguments;
};

struct call_facts {
    uint64_t seen_complete; /* the tick by which the host knew, or UINT64_MAX */
    size_t unset_events;    /* after it */
};

struct model {
    const struct trace *trace;
    struct object_facts *objects; /* in the trace's order */
    struct call_facts *calls;     /* likewise */
    size_t object_count;
};

/* NULL where the trace has no such object. */
struct object_facts *model_find_object(const struct model *model, uint32_t id);

void history_add(struct history *history, uint64_t since, const struct call *cause);

/* The cause of what holds for the call `number`, or NULL. */
const struct call *history_at(const struct history *history, uint64_t number);
