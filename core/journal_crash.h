/*
 * The part of a journal's header that describes a fault and the application. The recorder writes
 * it; the handler and `crashtool run` read it. It starts as zeros, and untouched pages cost
 * nothing.
 */
#pragma once

#include <stdatomic.h>

#include "core/thread_snapshot.h"

enum {
    CRASH_TEXT_SIZE = 256,
    CRASH_MESSAGE_SIZE = 2048,
    CRASH_ANNOTATION_COUNT = 32,
    CRASH_PYTHON_SIZE = 64 << 10,
    CRASH_MAPS_SIZE = 1 << 20,
};

enum crash_state {
    CRASH_NONE,
    CRASH_SUSPECTED, /* a signal came, and an earlier handler may yet recover from it */
    CRASH_SAVED,     /* a fault is described here */
    CRASH_REPORTED,  /* and a handler has dealt with it */
};

struct crash_annotation {
    char name[CRASH_TEXT_SIZE];
    char value[CRASH_TEXT_SIZE];
};

struct journal_crash {
    _Atomic uint32_t state;   /* enum crash_state */
    _Atomic uint32_t exiting; /* exit() has begun */
    int32_t process_id;
    int32_t device_status; /* the error code of a device fault; 0 for a signal */
    uint64_t stack_limit;
    char executable[4096];
    char application_name[CRASH_TEXT_SIZE];
    char application_version[CRASH_TEXT_SIZE];
    struct crash_annotation annotations[CRASH_ANNOTATION_COUNT];
    char message[CRASH_MESSAGE_SIZE]; /* of an abort or a device */
    char python[CRASH_PYTHON_SIZE];   /* every thread's traceback, as faulthandler writes it */
    char maps[CRASH_MAPS_SIZE];       /* /proc/self/maps, at the fault or at the last set-up call */
    struct thread_snapshot thread;
};
