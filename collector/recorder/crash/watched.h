/*
 * What this folder's files share: the journal, and all that a signal handler needs but could not
 * safely look up. A file marked SIGNAL-SAFE takes no lock, allocates nothing and uses no stdio.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/journal/crash.h"

/* Other models allocate on a thread's first use, which may be inside a signal handler. */
#define SIGNAL_SAFE_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define TEST_VARIABLE "PYTEST_CURRENT_TEST"

struct crash_journal {
    struct journal_crash *crash;
    int descriptor;   /* of the journal's file, which the handler is given */
    const void *base; /* its mapping, copied to a new file if the descriptor was closed */
    size_t size;
};

struct watched {
    pid_t process;
    struct crash_journal journal; /* its `crash` is NULL while there is none */
    dev_t journal_device;
    ino_t journal_inode;
    uint32_t journal_flags;
    char handler[CRASH_PATH_SIZE];

    uintptr_t abort_start; /* the code of abort() */
    uintptr_t abort_end;
    const char *const *abort_record;      /* where glibc keeps what it printed before aborting */
    bool has_python;                      /* whose tracebacks can be had */
    const char *inherited_test;           /* TEST_VARIABLE, where the process was started with it */
    struct crash_application application; /* the journal has a copy, but a forked child has none */
};

extern struct watched watched;

/* NULL also in a child of vfork() or a bare clone(), which has our variables but no journal. */
static inline struct journal_crash *own_crash(void)
{
    return watched.process == getpid() ? watched.journal.crash : NULL;
}

/* Copies as much as fits, with a NUL. NULL gives "". SIGNAL-SAFE. */
static inline void text_copy(char *target, size_t size, const char *text)
{
    size_t length = text ? strnlen(text, size - 1) : 0;
    if (length > 0)
        memcpy(target, text, length);
    target[length] = '\0';
}
