/* The arguments that each kernel has now. All but the memos need the lock. */
#pragma once

#include "collector/recorder/journal/pending_record.h"
#include "collector/recorder/objects/objects.h"

/* After a call has bound an argument. False where it changed nothing, and no trace needs it. */
bool bindings_set(struct pending_record *pending);

void bindings_clone(const struct live_object *kernel, struct live_object *clone, uint64_t tick);

/* An argument of a word or less, as a word. */
static inline __attribute__((always_inline)) uint64_t bindings_small_value(const void *value,
                                                                           size_t size)
{
    uint64_t word = 0;
    if (size == sizeof(uint64_t))
        memcpy(&word, value, sizeof(uint64_t));
    else if (size == sizeof(uint32_t))
        memcpy(&word, value, sizeof(uint32_t));
    else
        memcpy(&word, value, size);
    return word;
}

static inline struct argument_memo *bindings_memo_place(struct thread *thread, uint64_t kernel,
                                                        uint64_t index)
{
    return &thread->memos[((kernel * HASH_FACTOR >> 32) + index) % ARGUMENT_MEMOS];
}

/* What the argument is now, if this thread can know and it has that size; else NULL. */
static inline const struct argument_memo *bindings_memo(struct thread *thread, uint64_t kernel,
                                                        uint64_t index, size_t size)
{
    const struct argument_memo *memo = bindings_memo_place(thread, kernel, index);
    bool holds =
        memo->kernel == kernel && memo->index == index && memo->size == size &&
        memo->generation == atomic_load_explicit(&objects_generation, memory_order_relaxed);
    return holds ? memo : NULL;
}

static inline struct live_object *bindings_object(const struct saved_call *saved)
{
    return saved && saved->holds ? saved->holds->object : NULL;
}

/* Visits the whole of each memory object and SVM region that a launch of the kernel may touch. */
static inline void bindings_visit_memory(const struct live_object *kernel,
                                         void (*visit)(struct live_object *, void *), void *context)
{
    bool uses_svm = kernel && kernel->kernel.reaches_any_svm;
    for (size_t i = 0; kernel && i < kernel->kernel.count; i++) {
        const struct live_object *bound = bindings_object(kernel->kernel.arguments[i]);
        if (bound && bound->kind == OBJECT_MEM)
            visit(bound->memory.whole, context);
        uses_svm |= bound && bound->kind == OBJECT_SVM;
    }

    /* One region may hold pointers into any other. */
    if (uses_svm) {
        FOR_EACH_OBJECT (region, OBJECT_SVM)
            visit(region, context);
    }
}
