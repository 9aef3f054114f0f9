/*
 * Reads the dump of a GPU that NVIDIA's driver writes under CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1.
 * It needs none of the GPU's memory, and the file may be a stranger's.
 */
#pragma once

#include "core/base/error.h"
#include "core/report/device_info.h"
#include "core/trace/stack.h"

/* What is unknown is 0 or NULL. A dump does not hold the address of the memory that was accessed.
 */
struct core_dump {
    const char *exception; /* in cuda-gdb's words: "Warp Illegal Address" */
    char *detail;          /* what the driver adds to that */
    char *kernel;          /* demangled, without its parameters */
    uint64_t code_address; /* of the instruction that faulted */
    uint64_t kernel_address;
    struct stack stack; /* from there out to the kernel */

    /* False where the warp had ended. Most exceptions are a warp's: then this is its first thread.
     */
    bool has_thread;
    uint32_t block[3];
    uint32_t thread[3];
    uint32_t grid_size[3];
    uint32_t block_size[3];

    struct device_info device;
    int64_t time; /* in seconds since 1970 */
};

void core_dump_clear(struct core_dump *dump);

/* Whether the file starts as such a dump does. Neither function moves the file's position. */
bool core_dump_is_in(int descriptor);

/* Fails with ERROR_INVALID for a damaged dump, and with ERROR_NOT_FOUND for one with no exception.
 */
MUST_CHECK struct error *core_dump_read(int descriptor, struct core_dump *dump);
