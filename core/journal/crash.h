/*
 * The part of a journal's header that describes a fault and the application. The recorder writes
 * it; the handler and `crashtool run` read it. It starts as zeros, and untouched pages cost
 * nothing.
 */
#pragma once

#include <stdatomic.h>

#include "core/journal/thread_snapshot.h"

/* The handler finds the journal at this descriptor. */
#define HANDLER_JOURNAL_DESCRIPTOR 3

/* Names the abstract socket to which a recorder sends its journal under `crashtool run`. */
#define SUPERVISOR_VARIABLE "CRASHTOOL_SUPERVISOR"

/* Set where every call of a run is wanted, so that checkpoints wait until room runs out. */
#define WHOLE_RUN_VARIABLE "CRASHTOOL_WHOLE_RUN"

/* Names the kernel, as its module does, whose inputs are to be taken before each launch. */
#define FOCUS_VARIABLE "CRASHTOOL_FOCUS"

#define FAULT_SIGNALS SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS

/* Queued with one of the values below, it asks something of the recorder. It is else ignored. */
#define REQUEST_SIGNAL SIGURG

enum crash_request {
    REQUEST_ALTERNATE_STACK = 0x63740001,
    REQUEST_PYTHON_STACKS,
};

enum {
    CRASH_TEXT_SIZE = 256,
    CRASH_LONG_TEXT_SIZE = 2048,
    CRASH_PATH_SIZE = 4096,
    CRASH_ANNOTATION_COUNT = 32,
    CRASH_PYTHON_SIZE = 64 << 10,
    CRASH_ENVIRONMENT_SIZE = 256 << 10,
    CRASH_MAPS_SIZE = 1 << 20,
};

enum crash_state {
    CRASH_NONE,
    CRASH_SUSPECTED, /* a signal came, and an earlier handler may yet recover from it */
    CRASH_ASKED,     /* a report is wanted without a fault; recording goes on after it */
    CRASH_SAVED,     /* a fault is described here */
    CRASH_REPORTED,  /* and a handler has dealt with it */
};

struct crash_annotation {
    char name[CRASH_TEXT_SIZE];
    char value[CRASH_TEXT_SIZE];
};

/* What was given through crashtool.h. */
struct crash_application {
    char name[CRASH_TEXT_SIZE];
    char version[CRASH_TEXT_SIZE];
    char server[CRASH_LONG_TEXT_SIZE];
    char token[CRASH_TEXT_SIZE];
    char consent[CRASH_TEXT_SIZE];
    struct crash_annotation annotations[CRASH_ANNOTATION_COUNT];
};

/* The failed call that the application has not got past; see collector/recorder/calls/failure.h. */
struct crash_failure {
    _Atomic uint64_t call; /* its `began`, or 0 */
    uint64_t thread;       /* its pthread_t */
    _Atomic uint8_t others_went_on;
    char build_log[CRASH_PYTHON_SIZE];
    char python[CRASH_PYTHON_SIZE];    /* the tracebacks, where the call's site lacks its own */
    char exception[CRASH_PYTHON_SIZE]; /* that ended Python later, as Python prints it */
};

struct journal_crash {
    _Atomic uint32_t state;     /* enum crash_state */
    _Atomic uint32_t exiting;   /* exit() has begun */
    _Atomic int32_t supervisor; /* the `crashtool run` that watches this process, or 0 */
    int32_t process_id;
    int32_t launcher;        /* the process of MPICH that started this rank, or 0 */
    _Atomic int32_t handler; /* the last that was started, or 0 */
    int32_t device_status;   /* the error code of a device fault; 0 for a signal */
    uint8_t goes_on;         /* the process is not about to die of the fault */
    uint8_t cautious;        /* a first handler was killed, perhaps for using ptrace */
    uint8_t has_python;
    uint8_t runs_pytest;  /* itself, unlike a program that a test has started */
    uint8_t is_requested; /* by crashtool_report() */
    int32_t exit_status;  /* once `exiting` is set */
    uint64_t stack_limit;

    /* As they were when recording began. NULs part the variables, and an empty one ends them. */
    char executable[CRASH_PATH_SIZE];
    char folder[CRASH_PATH_SIZE];
    char environment[CRASH_ENVIRONMENT_SIZE];

    struct crash_application application;
    char message[CRASH_LONG_TEXT_SIZE]; /* of an abort, a device or a request */
    char notice[CRASH_LONG_TEXT_SIZE];  /* the handler's line, for the supervisor to print */
    char report_id[CRASH_TEXT_SIZE];    /* of the fault, once it is saved */
    char topic[CRASH_TEXT_SIZE];        /* of the last notice; equal for the same crash */
    char python[CRASH_PYTHON_SIZE];     /* every thread's traceback, as faulthandler writes it */
    char maps[CRASH_MAPS_SIZE];         /* /proc/self/maps, at the fault or the last set-up call */
    char test[CRASH_LONG_TEXT_SIZE];    /* as last seen */
    char driver_output[CRASH_LONG_TEXT_SIZE]; /* the last of it */
    struct crash_failure failure;
    struct thread_snapshot thread;
};

static inline bool crash_follows_failure(const struct journal_crash *crash)
{
    return crash->failure.call && !crash->failure.others_went_on;
}

static inline bool is_fault_signal(int signal)
{
    static const int faults[] = {FAULT_SIGNALS};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        if (faults[i] == signal)
            return true;
    }
    return false;
}
