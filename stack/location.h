/* Evaluates DWARF's descriptions of where a function's argument lies. */
#pragma once

#include <elfutils/libdw.h>

#include "stack/unwind.h"

/* A function's activation, with what its debug information is read against. */
struct frame_state {
    struct memory *memory;
    const struct activation *activation;
    uint64_t frame_address; /* the caller's stack pointer, or 0 */
    uint64_t bias;          /* what is added to the module's own addresses */
    uint64_t address;       /* of the instruction, without that */
    Dwarf_Die *function;    /* the one with a frame of its own, or NULL */
    /* The caller's state, for arguments that only its record of the call still gives; or NULL. */
    const struct frame_state *caller;
};

/* Reads a variable of eight bytes at most. False where it was optimized out. */
bool variable_read(const struct frame_state *state, Dwarf_Die *variable, size_t size,
                   uint64_t *value);
