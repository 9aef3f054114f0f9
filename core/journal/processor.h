/*
 * All that depends on the processor: its registers, by their DWARF numbers, and what it says about
 * a memory fault. Everything here is signal-safe and needs libc alone.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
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

#define PROCESSOR_ELF_MACHINE EM_X86_64

/* Calls the function with two arguments, then jumps to its result with the same two. */
#define PROCESSOR_JUMP_TO_RESULT_OF(function)                                                      \
    "endbr64; push %rdi; push %rsi; push %rax; .cfi_adjust_cfa_offset 24\n"                        \
    "call " function "; pop %rsi; pop %rsi; pop %rdi; .cfi_adjust_cfa_offset -24; jmp *%rax\n"

enum {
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

enum {
    TRAP_PROTECTION = 13,
    TRAP_PAGE_FAULT = 14,
    PAGE_FAULT_BY_WRITE = 1 << 1,
    PAGE_FAULT_BY_FETCH = 1 << 4,
    KERNEL_UCONTEXT_SIZE = 304,
};

static inline enum memory_operation faulting_operation(const ucontext_t *context)
{
    if (context->uc_mcontext.gregs[REG_TRAPNO] != TRAP_PAGE_FAULT)
        return MEMORY_UNKNOWN;

    greg_t cause = context->uc_mcontext.gregs[REG_ERR];
    if (cause & PAGE_FAULT_BY_FETCH)
        return MEMORY_FETCH;
    return cause & PAGE_FAULT_BY_WRITE ? MEMORY_WRITE : MEMORY_READ;
}

/* Rebuilds a SIGSEGV's code and address from the registers. False where they show no such fault. */
static inline bool memory_fault_from_context(const ucontext_t *context, siginfo_t *info)
{
    greg_t trap = context->uc_mcontext.gregs[REG_TRAPNO];
    if (trap != TRAP_PAGE_FAULT && trap != TRAP_PROTECTION)
        return false;

    info->si_code = trap == TRAP_PAGE_FAULT ? SEGV_MAPERR : SI_KERNEL;
    info->si_addr = trap == TRAP_PAGE_FAULT ? (void *)context->uc_mcontext.gregs[REG_CR2] : NULL;
    return true;
}

/* Whether a handler's arguments lie as the kernel puts them. It reads neither. */
static inline bool is_signal_frame(const siginfo_t *info, const ucontext_t *context)
{
    return (uintptr_t)info - (uintptr_t)context == KERNEL_UCONTEXT_SIZE;
}

/* Where the interrupted context lies, given the stack pointer to which a handler returns. */
static inline uint64_t signal_frame_context(uint64_t stack_pointer)
{
    return stack_pointer;
}

/* Turns the registers just after a call into the caller's; `top` is the word at the stack's top. */
static inline void registers_undo_call(uint64_t *registers, uint64_t top)
{
    registers[REGISTER_PC] = top;
    registers[REGISTER_SP] += sizeof top;
}

#elif defined(__aarch64__)

#define PROCESSOR_ELF_MACHINE EM_AARCH64

#define PROCESSOR_JUMP_TO_RESULT_OF(function)                                                      \
    "stp x0, x1, [sp, -32]!; str x30, [sp, 16]; bl " function "; mov x16, x0\n"                    \
    "ldr x30, [sp, 16]; ldp x0, x1, [sp], 32; br x16\n"

enum {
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

static inline bool memory_fault_from_context(const ucontext_t *context, siginfo_t *info)
{
    info->si_code = SEGV_MAPERR;
    info->si_addr = (void *)context->uc_mcontext.fault_address;
    return true;
}

static inline bool is_signal_frame(const siginfo_t *info, const ucontext_t *context)
{
    return (uintptr_t)context - (uintptr_t)info == sizeof *info;
}

static inline uint64_t signal_frame_context(uint64_t stack_pointer)
{
    return stack_pointer + sizeof(siginfo_t);
}

static inline void registers_undo_call(uint64_t *registers, uint64_t top)
{
    (void)top;
    registers[REGISTER_PC] = registers[REGISTER_LINK];
}

#else
#error "core/journal/processor.h does not describe this processor"
#endif
