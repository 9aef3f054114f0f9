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
    /* Each size has its own variable, as a wide load stalls on a narrow store. */
    if (size == sizeof(uint32_t)) {
        uint32_t half;
        memcpy(&half, value, sizeof half);
        return half;
    }
    if (size == sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, value, sizeof word);
        return word;
    }

    /* A call of memcpy would cost every caller registers. Both processors are little-endian. */
    uint64_t word = 0;
    for (size_t i = size; i-- > 0;)
        word = word << 8 | ((const uint8_t *)value)[i];
    return word;
}

static inline struct argument_memo *bindings_memo_place(struct thread *thread, uint64_t kernel,
                                                        uint64_t index)
{
    return &thread->memos[((kernel * HASH_FACTOR >> 32) + index) % ARGUMENT_MEMOS];
}

static inline bool bindings_memo_holds(const struct argument_memo *memo)
{
    return memo->generation == atomic_load_explicit(&objects_generation, memory_order_relaxed);
}

/* What the argument is now, if this thread can know and it has that form; else NULL. */
static inline struct argument_memo *bindings_memo(struct thread *thread, uint64_t kernel,
                                                  uint64_t index, size_t size, bool has_value)
{
    struct argument_memo *memo = bindings_memo_place(thread, kernel, index);
    bool fits = memo->kernel == kernel && memo->index == index && memo->size == size &&
                memo->has_value == has_value;
    return fits && bindings_memo_holds(memo) ? memo : NULL;
}

/*
 * In a ROUTINE_LOCK_SCOPE, and in the place of bindings_set(), for a call that fits a memo with
 * a `number_setter` and has set `value`. False, with nothing done, unless a number has replaced
 * another.
 */
static inline bool bindings_set_number(struct argument_memo *memo,
                                       const struct journal_record *record, uint64_t value)
{
    if (!bindings_memo_holds(memo) ||
        (memo->size == sizeof value && objects_match_argument(&(uint64_t){value}, sizeof value)))
        return false;

    /* The rest of the two records is the same, and a wide copy would stall on the latest stores. */
    struct journal_record *saved = memo->number_setter;
    saved->began = record->began;
    saved->ended = record->began + 1;
    saved->site = record->site;
    saved->python_site = record->python_site;
    saved->callback = record->callback;
    saved->flags = record->flags;
    saved->words[record->word_count + 1] = value;
    memo->value = value;
    return true;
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
