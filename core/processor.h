/*
 * All that depends on the processor: its registers, by their DWARF numbers, and what it says about
 * a memory fault. Everything here is signal-safe and needs libc alone.
 */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/user.h>
#include <ucontext.h>

enum memory_operation {
    MEMORY_UNKNOWN,
    MEMORY_READ,
    MEMORY_WRITE,
    MEMORY_FETCH,
};

#if defined(__x86_64__)

enum {
    REGISTER_FRAME = 6,
    REGISTER_SP = 7,
    REGISTER_PC = 16,
    REGISTER_COUNT = 17,
    /* Those that a function keeps for its caller: rbx, rbp, rsp and r12 to r15. */
    PRESERVED_REGISTERS = 0xf0c8,
    STACK_RED_ZONE = 128,
};

static inline void registers_from_signal(uint64_t *registers, const ucontext_t *context)
{
    static const int order[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    for (int i = 0; i < REGISTER_COUNT; i++)
        registers[i] = context->uc_mcontext.gregs[order[i]];
}

static inline void registers_from_ptrace(uint64_t *registers, const struct user_regs_struct *from)
{
    const uint64_t ordered[REGISTER_COUNT] = {
        from->rax, from->rdx, from->rcx, from->rbx, from->rsi, from->rdi,
        from->rbp, from->rsp, from->r8,  from->r9,  from->r10, from->r11,
        from->r12, from->r13, from->r14, from->r15, from->rip,
    };
    memcpy(registers, ordered, sizeof ordered);
}

static inline enum memory_operation faulting_operation(const ucontext_t *context)
{
    enum {
        PAGE_FAULT = 14,
        BY_WRITE = 1 << 1,
        BY_FETCH = 1 << 4
    };
    if (context->uc_mcontext.gregs[REG_TRAPNO] != PAGE_FAULT)
        return MEMORY_UNKNOWN;

    greg_t cause = context->uc_mcontext.gregs[REG_ERR];
    if (cause & BY_FETCH)
        return MEMORY_FETCH;
    return cause & BY_WRITE ? MEMORY_WRITE : MEMORY_READ;
}

/* Turns the registers just after a call into the caller's; `top` is the word at the stack's top. */
static inline void registers_undo_call(uint64_t *registers, uint64_t top)
{
    registers[REGISTER_PC] = top;
    registers[REGISTER_SP] += sizeof top;
}

#elif defined(__aarch64__)

enum {
    REGISTER_FRAME = 29,
    REGISTER_LINK = 30,
    REGISTER_SP = 31,
    REGISTER_PC = 32,
    REGISTER_COUNT = 33,
    STACK_RED_ZONE = 0,
};

/* Those that a function keeps for its caller: x19 to x29, and sp. */
#define PRESERVED_REGISTERS 0xbff80000ULL

static inline void registers_from_signal(uint64_t *registers, const ucontext_t *context)
{
    memcpy(registers, context->uc_mcontext.regs, sizeof context->uc_mcontext.regs);
    registers[REGISTER_SP] = context->uc_mcontext.sp;
    registers[REGISTER_PC] = context->uc_mcontext.pc;
}

static inline void registers_from_ptrace(uint64_t *registers, const struct user_regs_struct *from)
{
    memcpy(registers, from->regs, sizeof from->regs);
    registers[REGISTER_SP] = from->sp;
    registers[REGISTER_PC] = from->pc;
}

static inline enum memory_operation faulting_operation(const ucontext_t *context)
{
    (void)context;
    return MEMORY_UNKNOWN;
}

static inline void registers_undo_call(uint64_t *registers, uint64_t top)
{
    (void)top;
    registers[REGISTER_PC] = registers[REGISTER_LINK];
}

#else
#error "core/processor.h does not describe this processor"
#endif
