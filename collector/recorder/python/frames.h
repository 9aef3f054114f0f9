/*
 * Reads a thread's Python frames straight from the interpreter's structures. Libraries let go of
 * its lock around their calls, and none of its functions that give frames may be used then. Only
 * the thread itself changes its frames, so they hold still meanwhile.
 *
 * All but the first function are SIGNAL-SAFE.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PYTHON_NAME_SIZE = 1024
};

/* A frame's code object, and how far it has got there. */
struct python_place {
    void *code;
    intptr_t instruction; /* in bytes */
};

struct python_place_names {
    char function[PYTHON_NAME_SIZE];
    char file[PYTHON_NAME_SIZE];
    int line;
};

/* Whether this process has a version whose structures are known here. Call it first. */
bool python_frames_look_up(void);

/* Fills `places` from the innermost frame on, and gives their count and a hash that tells them. */
size_t python_frames_walk(void *thread_state, struct python_place *places, size_t most,
                          uint64_t *hash);

/* False for a place with no line, which is the interpreter's own. */
bool python_frames_name(const struct python_place *place, struct python_place_names *names);

/* The thread's pthread_t. */
uint64_t python_frames_thread(void *thread_state);
