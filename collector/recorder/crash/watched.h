/*
 * What this folder's files share: the journal, and all that a signal handler needs but could not
 * safely look up. A file marked SIGNAL-SAFE takes no lock, allocates nothing and uses no stdio.
 */
#pragma once

#include <sys/types.h>

#include "collector/recorder/crash/crash.h"

/* Other models allocate on a thread's first use, which may be inside a signal handler. */
#define SIGNAL_SAFE_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

struct python_functions {
    void *(*main_interpreter)(void);
    void *(*this_thread)(void);
    const char *(*dump_threads)(int descriptor, void *interpreter, void *thread);
};

struct watched {
    struct crash_journal journal; /* its `crash` is NULL while there is none */
    dev_t journal_device;
    ino_t journal_inode;
    char handler[CRASH_PATH_SIZE];

    uintptr_t abort_start; /* the code of abort() */
    uintptr_t abort_end;
    const char *const *abort_record; /* where glibc keeps what it printed before aborting */
    struct python_functions python;  /* NULLs outside Python */
};

extern struct watched watched;

/* Copies as much as fits, with a NUL. NULL gives "". SIGNAL-SAFE. */
static inline void text_copy(char *target, size_t size, const char *text)
{
    size_t length = text ? strnlen(text, size - 1) : 0;
    if (length > 0)
        memcpy(target, text, length);
    target[length] = '\0';
}
