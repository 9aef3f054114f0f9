/* What `crashtool run` was asked to do. */
#pragma once

#include "core/report/report.h"

struct supervision {
    char **command;
    double hang_timeout; /* in seconds; 0 for none */
    bool exact;
    bool no_data;
    struct string_list settings; /* NAME=VALUE, for the program */
    void (*tell)(const char *notice);
    bool always; /* a process with no fault gets a report too */
    bool output_to_stderr;

    /* Where set, no call is dropped while there is room, and each process's run is given to this,
     * with the id of its fault's report if it has one. */
    void (*keep_run)(struct report *run, const char *crash, void *context);
    void *context;
};
