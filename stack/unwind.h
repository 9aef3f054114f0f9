/* Walks a thread's stack with libunwind, from its registers and the process's memory. */
#pragma once

#include "stack/memory.h"

enum {
    UNWIND_FRAME_LIMIT = 256
};

/* One function's state: a frame before it has names. */
struct activation {
    uint64_t registers[REGISTER_COUNT];
    /* Stopped at an instruction, not in a call: its address is exact and all registers hold. */
    bool interrupted;
};

/* Innermost first; g_free(items) frees it. */
struct activations {
    struct activation *items;
    size_t count;
};

struct unwinder;

/* `memory` and `maps` must outlive it. */
struct unwinder *unwinder_new(struct memory *memory, const struct maps *maps);
void unwinder_free(struct unwinder *unwinder);
DEFINE_AUTO(unwinder)

/* Gives one activation at least. */
struct activations unwind(struct unwinder *unwinder, const uint64_t *registers);

/* The index of the innermost activation that a signal handler interrupted, or 0. */
size_t activations_find_interrupted(const struct activations *activations);

void activations_drop_first(struct activations *activations, size_t count);
