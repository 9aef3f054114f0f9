/* The data that a single call hands to a device, and changes to one call. */
#pragma once

#include "core/trace/trace.h"

/* One with memory of its own, not a part of another. */
bool call_makes_buffer(const struct call *call);

/* Such a buffer, or an allocation that is only the device's: memory whose size can be changed. */
bool call_makes_memory(const struct call *call);

/* Whether it makes a buffer that lies in the application's own memory. */
bool call_uses_host_memory(const struct call *call);

/* The list of a call that makes all kernels of a program at once; else NULL. */
const struct value *call_kernel_list(const struct call *call);

/* The flags and properties that a queue is made with. */
size_t call_count_queue_settings(const struct call *call);
void call_drop_queue_settings(struct call *call);

/* These give a VALUE_NULL where the call has none. */
const struct value *call_upload(const struct call *call); /* the host's data for the device */
const struct value *call_scalar(const struct call *call); /* a kernel argument that is no object */

/* The call must have these. */
struct value *call_edit_value(struct call *call, enum api_meaning meaning);
struct value *call_edit_upload(struct call *call);

/* Gives the call's upload these contents, less their trailing zeros. NULL stands for zeros. */
void call_set_upload(struct call *call, GBytes *contents);

void call_set_scalar(struct call *call, const void *data, size_t size);
void call_zero_scalar(struct call *call);

/* Repeats a word over some bytes of an argument that comes with the launch. A pointer is its bytes.
 */
void launch_fill_argument(struct call *launch, size_t index, size_t offset, size_t size,
                          uint32_t word);

/* Takes over the list of events. */
void call_set_wait_list(struct call *call, struct value events);
