/*
 * Another process's memory, or a core file's. Where the process is closed to us or gone, the stack
 * that its faulting thread saved and the files that it mapped stand in.
 */
#pragma once

#include "stack/core_file.h"
#include "stack/maps.h"

struct memory;

/* All must outlive it. `core` and `snapshot` may be NULL. */
struct memory *memory_new(int process, const struct core_file *core, const struct maps *maps,
                          const struct thread_snapshot *snapshot);
void memory_free(struct memory *memory);
DEFINE_AUTO(memory)

/* All of it, or false. */
bool memory_read(struct memory *memory, uint64_t address, void *target, size_t size);

/* The string at an address, cut at `limit` bytes; NULL where none is. The caller frees it. */
char *memory_read_string(struct memory *memory, uint64_t address, size_t limit);
