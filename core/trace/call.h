/* One entry of a trace. Calls are counted references, shared between copies of a trace. */
#pragma once

#include "core/trace/table.h"
#include "core/trace/value.h"

struct call {
    call_id id;
    /*
     * Ticks of one clock for all threads, starting at 1. `began` is also the call's number: it
     * is unique, and stays when other calls are dropped. `ended` is 0 for a call in flight.
     */
    uint64_t began;
    uint64_t ended;
    uint64_t repeats;  /* how often the same call followed at once, with the same result */
    uint32_t thread;   /* from 0, in order of first call */
    uint32_t callback; /* the callback object that it ran inside, or 0 */
    uint32_t site;     /* where the application made it, for trace_site(); or 0 */
    int status;
    bool restores;       /* not the application's: it rebuilds the state at a checkpoint */
    bool is_added;       /* nor is this: it uploads a launch's input as it was at the fault */
    struct value result; /* the VALUE_OBJECT that it returned, if any */
    struct value arguments[];
};

/* All arguments start as VALUE_NULL. */
struct call *call_new(call_id id);
struct call *call_copy(const struct call *call);
struct call *call_share(const struct call *call);
void call_free(struct call *call); /* drops one reference */
DEFINE_AUTO(call)

static inline const struct api_call *call_api(const struct call *call)
{
    return &api_calls[call->id];
}

/* Whether it has any of these enum api_effect. */
static inline bool call_has(const struct call *call, unsigned effects)
{
    return (call_api(call)->effects & effects) != 0;
}

/* A VALUE_NULL where the call has no parameter of that meaning. */
const struct value *call_value(const struct call *call, enum api_meaning meaning);

/* For an API's own code. By the parameter's name in the table; a VALUE_NULL where the call has no
 * such parameter. */
const struct value *call_argument(const struct call *call, const char *name);

/* Whether the host waited in it for commands to complete. */
bool call_blocks(const struct call *call);

/*
 * For a function that cannot be replayed. The trace may then show an argument that the kernel
 * never got, so that a fault in a replay says nothing.
 */
bool call_may_set_arguments_unseen(const struct call *call);

/* Whether it returned, and with success. */
bool call_succeeded(const struct call *call);

/*
 * Visits each mention of an object, in lists too. `made` is true where the call brought the object
 * into being; `parameter` is NULL for the result. Host regions have no maker.
 */
struct mention {
    uint32_t object;
    bool made;
    const struct api_parameter *parameter;
};

typedef void mention_visitor(const struct mention *mention, void *context);
void call_visit_objects(const struct call *call, mention_visitor *visit, void *context);

bool call_makes(const struct call *call, uint32_t object);
bool call_uses(const struct call *call, uint32_t object);
