/*
 * Memory that both the host and kernels can reach: pinned and managed. Most pinned memory only
 * stages copies, so it becomes an object, whose changes are looked for, when a kernel is given it.
 */
#pragma once

#include "api/cuda/capture/hooks.h"

void shared_memory_add(uint64_t context, uint64_t address, size_t size, bool is_managed);

/* False where no kernel was given it, so that the trace does not know it. */
bool shared_memory_remove(uint64_t address);

/* Under the lock, for a context that has ended. */
void shared_memory_forget(uint64_t context);

/* Logs what the host has stored in the memory that any word of these bytes points into. */
void shared_memory_before_use(struct driver_call *call, const void *words, size_t size,
                              bool is_for_kernel);

/* False where that would have nothing to do. It takes no lock. */
bool shared_memory_is_near(const void *words, size_t size);
