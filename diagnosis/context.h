/* One diagnosis in the making: what the rules have to go on, and how they give their answer. */
#pragma once

#include "core/model/launch.h"
#include "core/model/program.h"
#include "diagnosis/diagnose.h"
#include "diagnosis/outline.h"

enum {
    NULL_PAGE_SIZE = 4096 /* an address below this comes from a null pointer */
};

/* How far a rule's finding goes. blame.h makes a blame of it. */
enum verdict {
    VERDICT_OPEN,           /* either side may be at fault */
    VERDICT_VIOLATION,      /* the application is shown to break a rule of OpenCL */
    VERDICT_SUSPECT_DRIVER, /* what it did is allowed, as far as the rule can tell */
};

struct diagnosis_context {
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
    /* What searches on a real device replay: the trace, or a copy with room for harmless overruns.
     */
    struct trace *replayed;
    bool has_room;

    struct diagnosis diagnosis;
    enum verdict verdict;

    const char *memory; /* that the faulting statement misuses, as the cause names it; or NULL */

    GPtrArray *phrases;
    GHashTable *makers;
    GHashTable *replays_made;        /* see replay_step() */
    struct checks *checks;           /* see context_checks() */
    struct watch *watch;             /* see context_watch() */
    struct conversions *conversions; /* see context_conversions() */
    struct warm_worker *workers[2];  /* see try_warm_replay() */
};

/* Sets up all but the members for runs/. */
struct diagnosis_context diagnosis_context_new(const struct report *report);
void diagnosis_context_clear(struct diagnosis_context *context);

/* Makes `call`, which may be NULL, the call at fault. */
void context_set_call(struct diagnosis_context *context, const struct call *call);

/* Like trace_maker(), in constant time. */
const struct call *maker_of(const struct diagnosis_context *context, uint32_t object);

/* Whether the call at fault is a launch. */
bool is_about_launch(const struct diagnosis_context *context);

/* Whether the fault came while a kernel ran, and the launch is known. */
bool is_kernel_fault(const struct diagnosis_context *context);

/* Strings that last as long as the diagnosis context. keep() takes one over, and passes NULL
 * through. */
const char *phrase(struct diagnosis_context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *keep(struct diagnosis_context *context, char *text);

/* Adds a sentence, unless it is there already. */
void add_evidence(struct diagnosis_context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives the cause, as one sentence, and returns true. */
bool conclude(struct diagnosis_context *context, enum verdict verdict, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void announce(const struct diagnosis_context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);
