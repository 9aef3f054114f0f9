/* How a trace is to be replayed. */
#pragma once

#include <stdatomic.h>

#include "core/edit/snapshot.h"
#include "core/model/device_memory.h"
#include "core/report/symptoms/violation.h"

/* Defaults, in seconds. */
enum {
    DEFAULT_HANG_TIMEOUT = 60,
    EXPECTED_HANG_TIMEOUT = 6, /* once the replay is where the application hung */
    OVERRUN_PATIENCE = 1,
};

/* For where the first bad access is all that counts. */
#define LEAST_OVERRUN_PATIENCE 0.001

/*
 * What to do with the device's memory at one command, once all earlier work is over. It owns
 * nothing. It is passed over inside a callback, and while the host has an event yet to signal.
 */
struct snapshot_request {
    uint64_t number;
    struct contents_list inputs; /* whole allocations, which get these bytes first */
    bool reads_before;           /* all of model_device_memory() */
    /* Read after its first repetition. Where any are named, it is taken to write no others. */
    struct id_list outputs;
};

struct snapshot_request_list {
    struct snapshot_request *items; /* by `number` */
    size_t count;
};

/* All zero is a plain replay of a stranger's trace. replay_options_for() suits them to a report. */
struct replay_options {
    bool trusted;
    uint64_t stack_limit; /* in bytes, or 0 for ours */

    bool debug_info;
    bool unoptimized;
    bool fills_stacks; /* so that a kernel's uninitialized variables are not 0 by chance */
    bool one_thread;   /* of the driver, where device_one_thread() has settings for it */
    /* Slower checks, which only the checker makes. */
    bool checks_races;
    bool checks_uninitialized;
    bool forgives; /* a checker that faults goes on after an access that a device would let be */
    bool lifts_limits;       /* on its groups and local memory, which are below a real device's */
    struct launch_part part; /* of each launch that has it; the checker runs no more */

    const char *build_options;      /* added to every build, unfiltered */
    const char *const *environment; /* NAME=VALUE, unfiltered; NULL ends them */

    /* Every buffer lies between inaccessible pages, as `guarded` ones do, however aligned. */
    bool guard_buffers;
    /* Guarded buffers start right after their guard, rather than end right before it. */
    bool guards_starts;
    /* They lie amid the address space. From its top, a far access would fault with no address. */
    bool centers_buffers;
    /* Guarded buffers that are fully aligned and have room for an overrun: ids up to a 0, or NULL.
     */
    const uint32_t *roomy_buffers;
    /* Waits for each launch from this call number on, so that a fault names one; 0 for none. */
    uint64_t finish_from;
    /* Replays only what shares a context with this call; 0 for all. */
    uint64_t focus;
    /* Stops before this call, and reads every live memory object into `contents`; 0 for none. */
    uint64_t read_before;
    /* For the result's `snapshots`. Other threads do not wait: see trace_use_one_thread(). */
    struct snapshot_request_list snapshots;
    /* Bytes for all that is read, past which the rest is left out; 0 for 2 GiB. */
    uint64_t contents_limit;
    /* For the debugger alone: it gets a signal before this launch, or after any other such call. */
    uint64_t pause_at;
    /* Unset user events stay so at the end, where otherwise they are set to let all work run. */
    bool expects_hang;

    double hang_timeout;       /* seconds of work in which no call returns; 0 for a default */
    double final_hang_timeout; /* likewise once it is where the application hung; 0 for the same */
    double time_limit;         /* seconds for the whole replay; 0 for a default */
    /* Seconds that the checker may go on once it has told of all the bad accesses that it will; 0
     * for no limit. A loop that has left its buffer soon faults on a device, but not there. */
    double overrun_patience;
    bool skip_stack; /* saves time, but the fault's place then rests on the calls alone */
    const atomic_bool *cancel;
};
