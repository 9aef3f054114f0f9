/* Assigns a trace's calls to main, threads and callbacks, and keeps their order across those. */
#pragma once

#include "core/trace/trace.h"
#include "export/listing/steps.h"

struct routine {
    char *name;
    enum api_callback callback; /* CALLBACK_NONE for main and threads */
    size_t registered_at;       /* the index of the call that was given the callback */
    struct steps steps;
    bool exits;
    uint32_t float_mode;  /* as of the step in hand */
    GHashTable *assigned; /* the names of the variables that it sets */
};

/* Where and when one call is made. */
struct call_place {
    size_t routine;
    LIST_OF(size_t) awaited; /* the calls of other routines that must have ended first */
    bool is_awaited;
    size_t milestone; /* which it reaches on its end, if it is awaited */
};

struct routines {
    LIST_OF(struct routine) all; /* main first */
    struct call_place *places;   /* for each call */
    size_t call_count;
    size_t milestones;
    GHashTable *by_callback;
};

struct routines routines_plan(const struct trace *trace);
void routines_clear(struct routines *routines);

bool routine_is_thread(const struct routines *routines, const struct routine *routine);
size_t routines_count_threads(const struct routines *routines); /* besides main */

/* NULL for a callback that made no call. */
const struct routine *routine_of_callback(const struct routines *routines, uint32_t callback);

/* "on_event", for a routine or for a function that does nothing. */
const char *callback_name(enum api_callback callback);
