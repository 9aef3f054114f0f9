/* The commands that read memory back for a checkpoint, in a queue's order. Never under the lock. */
#pragma once

#include "collector/recorder/objects/objects.h"

struct readback_queue {
    cl_command_queue handle;
    cl_context context;
    bool out_of_order;
    bool finishes; /* the recorder waits for its reads, as nothing of the application's is ahead */
};

void readback_begin(const struct readback_queue *queue);

/* False where the driver refuses. */
bool readback_memory(const struct readback_queue *queue, const struct live_object *memory,
                     void *to);

/* Has the driver set `seal` after the reads, which proves them done even to a crash handler. */
void readback_seal(const struct readback_queue *queue, _Atomic uint64_t *seal);
