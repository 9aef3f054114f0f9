/* The script that this process replays, with the memory that it replays in. */
#pragma once

#include "runner/script/format.h"

struct stage {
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
extern struct stage stage;

/* Maps the script and the progress file. */
bool stage_open(int notice);

static inline bool stage_is_debugged(void)
{
    return stage.notice < 0;
}

uint32_t *stage_numbers(const struct step_numbers *numbers);

/* Only the first ending counts: this is true for the thread that may go on to fill in the rest. */
bool stage_claim(enum worker_ending ending);

/* Ends the replay. The process stays as it is for the supervisor, if any. SIGNAL-SAFE. */
__attribute__((noreturn)) void stage_leave(void);

/* Ends the replay through no fault of the trace. */
__attribute__((noreturn)) void stage_fail(const char *reason);

/* For a thread that lost the claim. SIGNAL-SAFE. */
__attribute__((noreturn)) void stage_stand_by(void);
