/* A program to run, and what it may see and use. */
#pragma once

#include <stdatomic.h>

#include "core/base/list.h"

enum {
    FIRST_PASSED_DESCRIPTOR = 3,
    SIGNAL_STATUS_BASE = 128, /* a shell gives this plus the signal as an exit status */
};

struct sandbox_job {
    struct string_list command; /* the program, by path or found on PATH, and its arguments */
    /* The working folder, which it can write. It has the same path inside. */
    const char *folder;
    char *shared_folder; /* the only other one, which other jobs write too; or NULL */
    bool trusted;        /* report->trusted: it runs without bubblewrap */

    /* NAME=VALUE, later ones winning, beside PATH, and a HOME and TMPDIR in `folder`. */
    struct string_list environment;
    struct string_list readable;     /* paths besides the system's and the program itself */
    struct string_list device_nodes; /* of a GPU */

    /* They become descriptors 3, 4, ... The caller still closes its own. */
    const int *descriptors;
    size_t descriptor_count;

    uint64_t stack_limit;      /* in bytes; ours for 0, or for one too small to be real */
    double time_limit;         /* in seconds, for sandbox_run(); 0 gives a minute */
    const atomic_bool *cancel; /* sandbox_run() ends soon after this is set; may be NULL */
    bool interactive;          /* it gets our standard streams, Ctrl-C and no time limit */
};
