/* How a trace is to be replayed. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The defaults of `hang_timeout`, in seconds. */
enum {
    DEFAULT_HANG_TIMEOUT = 60,
    EXPECTED_HANG_TIMEOUT = 6, /* once the replay is where the application hung */
};

/* All zero is a plain replay of a stranger's trace. replay_options_for() suits them to a report. */
struct replay_options {
    bool trusted;
    uint64_t stack_limit; /* in bytes, or 0 for ours */

    bool debug_info;
    bool unoptimized;
    bool one_thread; /* of the driver, where device_one_thread() has settings for it */
    /* Slower checks, which only the checker makes. */
    bool checks_races;
    bool checks_uninitialized;

    const char *build_options;      /* added to every build, unfiltered */
    const char *const *environment; /* NAME=VALUE, unfiltered; NULL ends them */

    /* Every buffer lies between inaccessible pages, as `guarded` ones do, however aligned. */
    bool guard_buffers;
    /* Waits for each launch from this call number on, so that a fault names one; 0 for none. */
    uint64_t finish_from;
    /* Replays only what shares a context with this call; 0 for all. */
    uint64_t focus;
    /* Stops before this call, and reads every live memory object into `contents`; 0 for none. */
    uint64_t read_before;
    /* For the debugger alone: it gets a signal before this launch, or after any other such call. */
    uint64_t pause_at;
    /* Unset user events stay so at the end, where otherwise they are set to let all work run. */
    bool expects_hang;

    double hang_timeout; /* seconds of work in which no call returns; 0 for a default */
    double time_limit;   /* seconds for the whole replay; 0 for a default */
    bool skip_stack;     /* saves time, but the fault's place then rests on the calls alone */
    const atomic_bool *cancel;
};
