/* The commands with which the recorder gets at memory. See collector/recorder/capture.h. */
#pragma once

#include "collector/recorder/capture.h"
#include "collector/recorder/objects/objects.h"

void readback_keep_order(const struct readback_queue *queue);
bool readback_memory(const struct readback_queue *queue, const struct live_object *memory,
                     void *to);
void readback_seal(const struct readback_queue *queue, _Atomic uint64_t *seal);
void *readback_find_storage(uint64_t queue_handle, const struct live_object *memory);
