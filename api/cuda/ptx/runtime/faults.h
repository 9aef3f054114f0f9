/* Checks accesses, and ends a launch at a fault. */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

/* As struct services describes them. */
const struct region *faults_origin_of(uint64_t address);
void *faults_reach(struct thread_of_block *thread, uint64_t address, unsigned size,
                   const struct region *origin, unsigned site);
void faults_stop(struct thread_of_block *thread, unsigned site);

/* Where the bytes lie if the thread may touch them, whatever they came from; else NULL. */
void *faults_find(struct thread_of_block *thread, uint64_t address, uint64_t size);

/* Ends the launch for something that the device does not have. */
__attribute__((noreturn)) void fault_lack(struct thread_of_block *thread, const char *kind,
                                          const char *name);
