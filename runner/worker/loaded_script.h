/* The script that this process replays, with the memory that it replays in. */
#pragma once

#include "runner/worker/api_worker.h"

struct loaded_script {
    const struct api_worker *api;
    char *script;
    const struct script_header *header;
    const struct step *steps;
    struct progress *progress;
    uint64_t *slots;
    struct step_result *results;
    char *contents;
    char *arena;
    int supervisor; /* its process */
    int notice;     /* a byte here tells the supervisor that the replay is over; -1 without one */
};

/* Callbacks and signal handlers need it, so there is one for the process. */
extern struct loaded_script loaded;

/* Maps the script and the progress file. */
bool loaded_script_open(const struct api_worker *api, int notice);

static inline bool worker_is_debugged(void)
{
    return loaded.notice < 0;
}

uint32_t *loaded_script_numbers(const struct step_numbers *numbers);

/* Only the first ending counts: this is true for the thread that may go on to fill in the rest. */
bool worker_claim(enum worker_ending ending);

/* Ends the replay. The process stays as it is for the supervisor, if any. SIGNAL-SAFE. */
__attribute__((noreturn)) void worker_leave(void);

/* Ends the replay through no fault of the trace. */
__attribute__((noreturn)) void worker_fail(const char *reason);

/* For a thread that lost the claim. SIGNAL-SAFE. */
__attribute__((noreturn)) void worker_stand_by(void);
