/*
 * Triage from end to end: replay, diagnose, replay on every other device, minimize, check the
 * export. Each result is stored as it comes and is not worked out again, so a triage that was cut
 * off goes on.
 */
#pragma once

#include "db/db.h"
#include "diagnosis/diagnose.h"
#include "minimizer/search/progress.h"

struct triage_options {
    bool again; /* replay and diagnose anew, though results are stored */
    bool skip_experiments;
    bool skip_minimizing;    /* and the check of the export */
    double time_limit;       /* for minimizing, in seconds; 0 for its default */
    step_listener *listener; /* never NULL */
    /* Or NULL. Called as minimizing starts; setting its flag ends that, with the best kept. */
    const atomic_bool *(*make_stop_flag)(void);
    const char *device; /* to minimize on; NULL for the one most like the report's */
};

/* For tell_minimize_steps(), which turns the minimizer's progress into a line now and then. */
struct minimize_steps {
    step_listener *listener;
    double last_line; /* in the minimizer's seconds */
};

progress_listener tell_minimize_steps;

/*
 * Steps that a report or this machine has no material for are left out, with a word to the
 * listener. It fails where a stranger's report needs a sandbox and none can be had.
 */
MUST_CHECK struct error *triage_run(struct db *db, const struct report *report,
                                    const struct triage_options *options);

/* Triage's last step, which builds and runs the C export of the reproducer in `findings`. */
MUST_CHECK struct error *triage_check_reproducer(struct db *db, const struct report *report,
                                                 step_listener *listener,
                                                 struct findings *findings);

/* Replays and diagnoses the stored reproducer as if it had been captured. Nothing is stored. */
MUST_CHECK struct error *triage_reproducer(struct db *db, const struct report *report,
                                           step_listener *listener, struct findings *findings);
