#include "stack/signal_fault.h"

#include "stack/instruction.h"

enum {
    MESSAGE_LIMIT = 2048,
    LARGEST_FRAME = 1 << 30,
    /* How far below the stack pointer a push, a call or a stack probe reaches. */
    STACK_REACH = STACK_RED_ZONE + SNAPSHOT_PAGE_SIZE,
};

struct cause {
    int code;
    uint64_t address;
    enum memory_operation operation;
    uint64_t thread; /* as in the snapshot's `self` */
};

/* Runtimes such as Python's faulthandler and StarPU print something, then raise the signal anew. */
static void look_behind_handler(struct cause *cause, struct activations *activations,
                                struct memory *memory)
{
    size_t first = activations_find_interrupted(activations);
    if (first == 0)
        return;

    ucontext_t context = {0};
    siginfo_t info = {0};
    uint64_t place = signal_frame_context(activations->items[first - 1].registers[REGISTER_SP]);
    size_t size = offsetof(ucontext_t, uc_mcontext) + sizeof context.uc_mcontext;
    if (!memory_read(memory, place, &context, size) || !memory_fault_from_context(&context, &info))
        return;

    bool handler_faulted_itself = cause->code > 0 && cause->address != (uintptr_t)info.si_addr;
    if (handler_faulted_itself)
        return;

    *cause = (struct cause){info.si_code, (uintptr_t)info.si_addr, faulting_operation(&context),
                            cause->thread};
    activations_drop_first(activations, first);
}

/* A large frame can leap the guard page, so the address may lie far above the stack pointer. */
static bool is_stack_overflow(const struct cause *cause, const struct activations *activations,
                              const struct maps *maps)
{
    uint64_t address = cause->address;
    uint64_t innermost = activations->items[0].registers[REGISTER_SP];
    const struct mapping *stack = maps_mapping_at(maps, innermost);
    if (address + STACK_REACH < innermost)
        return false;
    if (address <= innermost || (maps->mappings.count > 0 && (!stack || !stack->writable)))
        return true;

    /* The stack pointer has landed in other memory, below the thread's own stack. */
    if (address < cause->thread && cause->thread - innermost < LARGEST_FRAME &&
        maps_mapping_at(maps, cause->thread) != stack)
        return true;

    for (size_t i = 1; i < activations->count && !activations->items[i].interrupted; i++) {
        if (address < activations->items[i].registers[REGISTER_SP])
            return true;
    }
    return false;
}

static enum fault_access access_of(const struct cause *cause, const struct activations *activations,
                                   const struct maps *maps)
{
    if (cause->operation == MEMORY_FETCH ||
        cause->address == activations->items[0].registers[REGISTER_PC])
        return ACCESS_EXECUTE;
    if (is_stack_overflow(cause, activations, maps))
        return ACCESS_STACK_OVERFLOW;
    if (cause->operation == MEMORY_UNKNOWN)
        return ACCESS_UNKNOWN;
    return cause->operation == MEMORY_WRITE ? ACCESS_WRITE : ACCESS_READ;
}

/* glibc keeps what an assertion or the allocator printed, after a 32-bit size. */
static char *abort_message(struct symbols *symbols, struct memory *memory)
{
    uint64_t variable = symbols_address_of(symbols, "libc.so", "__abort_msg");
    uint64_t record = 0;
    if (!variable || !memory_read(memory, variable, &record, sizeof record) || !record)
        return NULL;

    char *message = memory_read_string(memory, record + sizeof(uint32_t), MESSAGE_LIMIT);
    return message ? g_strstrip(message) : NULL;
}

static void describe_access(struct fault *fault, const struct cause *cause,
                            const struct activations *activations, const struct maps *maps)
{
    if (cause->code == SI_KERNEL) {
        fault->access = ACCESS_PROTECTION;
        return;
    }
    fault->has_address = true;
    fault->address = cause->address;
    fault->access = access_of(cause, activations, maps);
}

void fault_describe_signal(struct fault *fault, const struct thread_snapshot *snapshot,
                           struct activations *activations, struct symbols *symbols,
                           struct memory *memory)
{
    struct cause cause = {snapshot->signal_code, snapshot->address, snapshot->operation,
                          snapshot->self};
    if (snapshot->signal == SIGSEGV)
        look_behind_handler(&cause, activations, memory);

    fault->kind = FAULT_SIGNAL;
    fault->signal = snapshot->signal;
    fault->signal_code = cause.code;
    if (fault->signal == SIGABRT && !fault->message)
        fault->message = abort_message(symbols, memory);

    bool was_sent = cause.code <= 0;
    if (was_sent)
        return;

    const struct maps *maps = symbols_maps(symbols);
    if (fault->signal == SIGSEGV || fault->signal == SIGBUS)
        describe_access(fault, &cause, activations, maps);

    /* Which instruction runs out of stack is chance, and a wild jump ends at none. */
    if (fault->access != ACCESS_STACK_OVERFLOW && fault->access != ACCESS_EXECUTE)
        fault->instruction = instruction_digest(activations, maps, memory);
}
