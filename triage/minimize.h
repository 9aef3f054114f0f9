/* Minimizes a stored report and stores its reproducer. */
#pragma once

#include <stdatomic.h>

#include "core/report/findings.h"
#include "db/db.h"
#include "minimizer/search/progress.h"
#include "runner/result/replay_result.h"

/* All zero gives the defaults. */
struct minimize_options {
    const char *device;          /* its name; NULL for the one most like the report's */
    int jobs;                    /* candidates tried at once; 0 for one on each core */
    double time_limit;           /* in seconds; only the first replay is never cut off */
    bool restart;                /* from the whole trace, though a reproducer is stored */
    const atomic_bool *stop;     /* setting it acts like the time limit */
    progress_listener *listener; /* or NULL */
    void *context;
    /* Where the caller has a replay that showed the fault in the report's own trace; or NULL. */
    const struct replay *shown_in;
    const struct replay_result *shown_by;
    bool *was_outdone; /* set where a better reproducer was stored already, and stays; or NULL */
};

/*
 * Goes on from the reproducer in `findings` if that is unfinished, and does nothing if it is
 * finished. Afterwards `findings` has the stored reproducer, reduction and checks. Fails with
 * ERROR_NOT_FOUND where the fault cannot be replayed, so that there is nothing to minimize.
 */
MUST_CHECK struct error *triage_minimize(struct db *db, const struct report *report,
                                         struct findings *findings,
                                         const struct minimize_options *options);
