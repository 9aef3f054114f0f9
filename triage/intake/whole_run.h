/* Records all of a command's run, for the verbs that look for what no crash shows. */
#pragma once

#include "core/report/report.h"

struct whole_run {
    /*
     * One for each process that made calls: trusted, of FAULT_REQUESTED and not stored. Contents
     * are exact, and a trace starts at a checkpoint only where CRASHTOOL_BUDGET ran out. A
     * process that crashed is among them; its own report is in `crashes`, and stored.
     */
    LIST_OF(struct report *) reports;
    struct string_list crashes; /* ids */
    int status;                 /* the command's wait status */
};

struct whole_run_request {
    char **command;
    bool output_to_stderr; /* where standard output is the verb's own */
    void (*tell)(const char *notice);
    const char *device; /* for the program to run on, or NULL for its own */
};

/* A crash on the way is saved and told of, as under `run`. */
MUST_CHECK struct error *whole_run_record(const struct whole_run_request *request,
                                          struct whole_run *run);
void whole_run_clear(struct whole_run *run);
