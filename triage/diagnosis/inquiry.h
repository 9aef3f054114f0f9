/* One diagnosis in the making: what the rules have to go on, and how they give their answer. */
#pragma once

#include "core/launch.h"
#include "core/program.h"
#include "triage/diagnosis/diagnose.h"
#include "triage/diagnosis/outline.h"

enum {
    NULL_PAGE_SIZE = 4096 /* an address below this comes from a null pointer */
};

/* How far a rule's finding goes. blame.h makes a blame of it. */
enum verdict {
    VERDICT_OPEN,           /* either side may be at fault */
    VERDICT_VIOLATION,      /* the application is shown to break a rule of OpenCL */
    VERDICT_SUSPECT_DRIVER, /* what it did is allowed, as far as the rule can tell */
};

struct inquiry {
    const struct report *report;
    const struct trace *trace;
    const struct fault *fault;
    const struct call *call; /* at fault, or NULL */
    struct launch launch;    /* of that call; its `call` is NULL where it names no kernel */
    struct outline outline;  /* of the source that defines that kernel; empty where none does */

    /* For the functions of runs/. */
    const struct replay_table *replays;
    const struct device *device;  /* the one to try changes on; NULL where nothing can be run */
    const struct replay *row;     /* that device's, if the fault shows there; else NULL */
    const struct device *checker; /* or NULL */
    step_listener *listener;
    /* What searches on a real device play: the trace, or a copy with room for harmless overruns. */
    struct trace *played;
    bool has_room;

    struct diagnosis diagnosis;
    enum verdict verdict;

    const char *memory; /* that the faulting statement misuses, as the cause names it; or NULL */

    GPtrArray *phrases;
    GHashTable *makers;
    GHashTable *plays;               /* see play_once() */
    struct checks *checks;           /* see inquiry_checks() */
    struct watch *watch;             /* see inquiry_watch() */
    struct conversions *conversions; /* see inquiry_conversions() */
    struct player *players[2];       /* see try_warm_play() */
};

/* Sets up all but the members for runs/. */
struct inquiry inquiry_new(const struct report *report);
void inquiry_clear(struct inquiry *inquiry);

/* Makes `call`, which may be NULL, the call at fault. */
void inquiry_set_call(struct inquiry *inquiry, const struct call *call);

/* Like trace_maker(), in constant time. */
const struct call *maker_of(const struct inquiry *inquiry, uint32_t object);

/* Whether the call at fault is a launch. */
bool is_about_launch(const struct inquiry *inquiry);

/* Whether the fault came while a kernel ran, and the launch is known. */
bool is_kernel_fault(const struct inquiry *inquiry);

/* Strings that last as long as the inquiry. keep() takes one over, and passes NULL through. */
const char *phrase(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *keep(struct inquiry *inquiry, char *text);

/* Adds a sentence, unless it is there already. */
void add_evidence(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives the cause, as one sentence, and returns true. */
bool conclude(struct inquiry *inquiry, enum verdict verdict, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void announce(const struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);
