/*
 * Records what the host stores with no call: in mappings, in SVM, and in the memory of buffers that
 * use a host pointer. A mapping is copied when it is closed. The others are hashed when the device
 * gives them up and again before a launch, and copied if they differ. SVM that may have changed
 * while commands were using it is marked as inexact.
 */
#pragma once

#include "collector/recorder/journal/threads.h"
#include "collector/recorder/objects/objects.h"

/* Whether there has been any such memory. */
extern atomic_bool host_writes_are_followed;

/* Under the lock, for new memory that has a `host`. */
void host_writes_follow(struct live_object *memory);

/* Before a command is staged. */
void host_writes_before_command(struct thread *thread, call_id id, const uint64_t *words);
void host_writes_before_launch(struct thread *thread, uint64_t queue_handle, uint64_t kernel);

/* Under the lock, before any command that is known to use this one region. */
void host_writes_before_use(struct thread *thread, struct live_object *region);

/* Before a user event is set: commands that it held back will see what was stored meanwhile. */
void host_writes_before_user_event(struct thread *thread);

/* Under the lock, after the host has waited. */
void host_writes_after_wait(void);
