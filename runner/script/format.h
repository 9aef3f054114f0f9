/*
 * What the tool and the worker share. A script is a trace made ready for one device: flat steps
 * that the worker can run straight from a mapping. So it costs little for each call, and leaves
 * the heap to the driver, which is what makes a use after free behave as it did in the application.
 *
 * The worker writes what happens into the progress file. It may run a stranger's code, so the tool
 * only ever copies that file, and trusts no number in it.
 */
#pragma once

#include "core/journal/thread_snapshot.h"
#include "core/trace/table.h"

/* The worker's descriptors. */
enum {
    SCRIPT_DESCRIPTOR = 3,
    PROGRESS_DESCRIPTOR,
    INSPECTION_DESCRIPTOR, /* the inspector leaves a report.json here */
    CONTROL_DESCRIPTOR,    /* a socket: the worker sends a byte when ready, and after each replay */
    PROBE_DESCRIPTOR = 3,  /* of `probe` alone: it writes a key file here */
};

enum worker_command {
    COMMAND_REPLAY = 'p',
    COMMAND_CANCEL = 'c',
};

/* On the checker, this and a call's number follow what it said about that launch. */
#define LAUNCH_MARK "crashtool-worker: finished launch "

/* For the debugger, which also gets SIGALRM when a step that may hang has had time enough. */
#define PAUSE_SIGNAL SIGUSR2

/* A slot holds a handle or an address that the driver returned. */
enum {
    SLOT_UNUSED,
    SLOT_PLATFORM,
    SLOT_DEVICE,
    FIRST_OBJECT_SLOT,
};

enum operand_kind {
    OPERAND_NUMBER,
    OPERAND_SLOT,         /* what `slot` holds, plus `number` unless that is null */
    OPERAND_SLOT_ADDRESS, /* of `slot` */
    OPERAND_DATA,         /* `number` bytes into the script */
    OPERAND_ARENA,        /* `number` bytes into the memory that stands for the application's */
    OPERAND_CONTENTS,     /* `number` bytes into the last part of the progress file */
    OPERAND_STATUS,       /* where the step's status goes */
    OPERAND_CALLBACK,     /* the worker's function of the enum api_callback `number` */
};

struct operand {
    enum operand_kind kind;
    uint32_t slot;
    uint64_t number;
};

/* What a step does, where it is not a call of the table. */
enum action {
    ACTION_COPY = CALL_LIMIT, /* to, from, count, size: zeros fill up the size */
    ACTION_STORE,             /* to, word */
    ACTION_ALLOW,             /* pages, size */
    ACTION_FORBID,            /* pages, size */
    ACTION_POLL,              /* event */
    ACTION_EXIT,
    ACTION_SETTLE,     /* waits until the driver's threads are idle */
    ACTION_MARK,       /* call number */
    ACTION_LOCATE,     /* to, buffer, size: stores the checker's address of the buffer */
    ACTION_PAUSE,      /* raises PAUSE_SIGNAL */
    ACTION_SETTING,    /* name, value or null */
    ACTION_FLOAT_MODE, /* mode */
    ACTION_FORK,       /* the replay goes on in a child */
    ACTION_COUNT,
};

#define NO_STEP UINT32_MAX
#define MOST_THREADS 256

struct step {
    uint16_t action;
    uint8_t operand_count;
    bool must_succeed : 1;
    bool in_callback : 1;
    bool may_hang : 1; /* the application never got past it */
    uint32_t result_slot;
    uint32_t next;        /* of the same thread or callback, or NO_STEP */
    uint32_t ends_before; /* how many of `end_order` had ended when it began */
    uint64_t repeats;
    uint64_t operands;
};

/* Where an array of uint32_t lies in the script. */
struct step_numbers {
    uint64_t offset;
    uint64_t count;
};

struct script_header {
    uint64_t steps;
    uint32_t step_count;
    uint32_t slot_count;
    struct step_numbers threads;   /* the first step of each */
    struct step_numbers callbacks; /* likewise; a callback's user data is its index here */
    struct step_numbers end_order; /* empty where there is one thread and no callback has steps */
    uint64_t arena_size;
    uint64_t arena_hint; /* the address that it should have, or 0 */
    uint64_t contents_size;
    uint32_t float_mode;   /* in which the driver starts */
    uint32_t parent_steps; /* up to the last fork, which no other thread would survive */

    double hang_timeout;
    double final_hang_timeout; /* once a step that may hang has begun */
    bool sleeps_while_working; /* the device is no processor, so that idle threads show nothing */
    bool skip_stack;
    bool fills_stacks;
};

enum step_state {
    STEP_WAITING,
    STEP_BEGUN,
    STEP_ENDED,
};

struct step_result {
    _Atomic uint32_t state;
    int32_t status;
    int32_t thread_id;
};

enum worker_ending {
    WORKER_RUNNING,
    WORKER_FINISHED,
    WORKER_REJECTED, /* at `rejected_step` */
    WORKER_FAILED,   /* through no fault of the trace; see `text` */
    WORKER_FAULTED,  /* see `snapshot` */
    WORKER_DIED,     /* see `wait_status` */
    WORKER_SPINS,
    WORKER_SLEEPS,
    WORKER_CANCELLED,
};

enum {
    PROGRESS_TEXT_SIZE = 64 << 10
};

/* Then come the slots, a step_result for each step, and the contents that were read. */
struct progress {
    _Atomic uint32_t ending;
    uint32_t rejected_step;
    int32_t wait_status;
    double cpu_seconds;
    _Atomic uint64_t calls_ended;
    _Atomic uint32_t may_hang;
    _Atomic uint32_t exiting;
    _Atomic int32_t forked_child; /* in which the replay goes on, or 0 */
    uint64_t arena;
    char text[PROGRESS_TEXT_SIZE]; /* the log of the builds that failed, or why the worker did */
    struct thread_snapshot snapshot;
};

static inline uint64_t progress_results_offset(const struct script_header *script)
{
    return sizeof(struct progress) + (uint64_t)script->slot_count * sizeof(uint64_t);
}

static inline uint64_t progress_contents_offset(const struct script_header *script)
{
    return progress_results_offset(script) + script->step_count * sizeof(struct step_result);
}
