/* Stops another process's threads with ptrace, and reads their registers. */
#pragma once

#include "core/base/list.h"
#include "core/journal/processor.h"

struct stopped_thread {
    int id;
    bool has_registers; /* false where it could not be stopped in time */
    int held_signal;    /* that it was about to get, and gets when it goes on */
    uint64_t registers[REGISTER_COUNT];
};

struct stopped_threads {
    LIST_OF(struct stopped_thread) list;
};

/* Stops all threads but `spared`, which may be 0. The caller may have seized some already. */
struct stopped_threads threads_stop(int process, int spared);

/* Lets them go on. It must be called by the thread that stopped them. */
void stopped_threads_clear(struct stopped_threads *threads);

/* NULL where it is unknown. The caller frees it. */
char *thread_name(int process, int thread);
