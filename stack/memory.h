/*
 * Another process's memory. Where the process is closed to us or gone, the stack that its faulting
 * thread saved and the files that it mapped stand in.
 */
#pragma once

#include "core/journal/thread_snapshot.h"
#include "stack/maps.h"

struct memory;

/* `maps` and `snapshot`, which may be NULL, must outlive it. */
struct memory *memory_new(int process, const struct maps *maps,
                          const struct thread_snapshot *snapshot);
void memory_free(struct memory *memory);
DEFINE_AUTO(memory)

/* All of it, or false. */
bool memory_read(struct memory *memory, uint64_t address, void *target, size_t size);

/* The string at an address, cut at `limit` bytes; NULL where none is. The caller frees it. */
char *memory_read_string(struct memory *memory, uint64_t address, size_t limit);
