/*
 * What a faulting thread saves about itself, in memory shared with the process that inspects it.
 * It is enough to unwind that thread where ptrace is forbidden. SIGNAL-SAFE, and libc alone.
 */
#pragma once

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/journal/processor.h"

enum {
    SNAPSHOT_STACK_SIZE = 256 << 10,
    SNAPSHOT_PAGE_SIZE = 4096,
};

struct thread_snapshot {
    int32_t thread_id;
    int32_t signal; /* 0 where the thread saved itself without one */
    int32_t signal_code;
    int32_t operation; /* enum memory_operation */
    uint64_t address;  /* si_addr */
    uint64_t self;     /* its pthread_t, which for all but the first thread lies atop its stack */
    uint64_t registers[REGISTER_COUNT];
    uint64_t stack_start;
    uint64_t stack_size;
    uint8_t stack[SNAPSHOT_STACK_SIZE];
};

/* `info` may be NULL. This much is all that a process needs whose memory can be read. */
static inline void thread_snapshot_take(struct thread_snapshot *snapshot, const siginfo_t *info,
                                        const ucontext_t *context)
{
    snapshot->thread_id = (int32_t)syscall(SYS_gettid);
    snapshot->self = pthread_self();
    snapshot->signal = info ? info->si_signo : 0;
    snapshot->signal_code = info ? info->si_code : 0;
    snapshot->address = info ? (uintptr_t)info->si_addr : 0;
    snapshot->operation = faulting_operation(context);
    snapshot->stack_size = 0;
    registers_from_signal(snapshot->registers, context);
}
