/* Streams as a trace has them: the default ones are objects too, and captured work is not run. */
#pragma once

#include "api/cuda/capture/hooks.h"

/* The handle by which the recorder knows the stream that the call was given. It is never 0. */
uint64_t stream_handle(const struct driver_call *call, uint64_t given);

/* Likewise, and the trace gets a call that makes it, if it has none. */
uint64_t stream_known(struct driver_call *call, uint64_t given);

/* The driver's own handle; 0 for another thread's default stream, which this one cannot name. */
uint64_t stream_for_driver(uint64_t handle);

/* Whether work given to the stream goes into a graph. */
bool stream_captures(const struct driver_call *call, uint64_t given);

/* Whether any stream does. Then most calls of the recorder's own would spoil the graph. */
bool streams_capture(void);

/* While the count is above zero, no checkpoint reads the device's memory. */
void streams_hold_checkpoints(int change);
