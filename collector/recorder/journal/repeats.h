/*
 * Logs a call that is like an earlier one as a struct journal_repeat. That keeps a loop's log in
 * the processor's cache, and spares it new pages. All needs the lock.
 */
#pragma once

#include "collector/recorder/journal/log.h"
#include "collector/recorder/journal/pending_record.h"

enum {
    REPEAT_PREFETCH_DISTANCE = 256
};

/* Only within the newest epoch, as earlier ones may be dropped. */
static inline bool repeats_may_refer_to(const struct original *original)
{
    return original->number > log_end.whole_before;
}

/* Whether the two have one call and size, and the same first `count` words. */
static inline __attribute__((always_inline)) bool
repeats_start_alike(const struct journal_record *a, const struct journal_record *b, size_t count)
{
    if (a->call != b->call || a->size != b->size)
        return false;

#pragma GCC unroll 32
    for (size_t i = 0; i < count; i++) {
        if (a->words[i] != b->words[i])
            return false;
    }
    return true;
}

/* Its tail is all that follows its first `steady` words. False where it must be logged whole. */
static inline __attribute__((always_inline)) bool
repeats_append(const struct journal_record *record, size_t steady, const struct original *original)
{
    struct journal_chunk *chunk = log_end.chain.last;
    size_t size = record->size;
    size_t tail_size = size - offsetof(struct journal_record, words[steady]);
    size_t used = atomic_load_explicit(&chunk->used, memory_order_relaxed);
    size_t end = used + sizeof(struct journal_repeat) + tail_size;
    uint64_t duration = record->ended - record->began;
    if (end > sizeof chunk->records || duration > UINT32_MAX ||
        log_end.usage.record_bytes + size > MOST_REPEATED_BYTES)
        return false;

    struct journal_repeat *repeat = (void *)(chunk->records + used);
    *repeat = (struct journal_repeat){
        .marked_began = record->began | REPEAT_MARK,
        .duration = duration,
        .original = original->number - log_end.whole_before - 1,
        .site = record->site,
        .python_site = record->python_site,
        .tail_size = tail_size,
        .flags = record->flags,
    };
    copy_words(repeat->tail, &record->words[steady], tail_size / sizeof(uint64_t));
    atomic_store_explicit(&chunk->used, end, memory_order_release);

    /* The next atomic operation waits for these stores, so they should never miss the cache. */
    __builtin_prefetch((const char *)repeat + REPEAT_PREFETCH_DISTANCE, 1);
    log_end.usage.record_bytes += size;
    log_end.calls++;
    return true;
}

/*
 * In the place of pending_commit(), for a call that has succeeded outside any callback and holds no
 * blocks. `original` is the thread's own. The record repeats it if they are of one call and their
 * first `steady` words are the same, which may reach into attachments; else it takes its place.
 */
static inline __attribute__((always_inline)) void
repeats_commit(struct thread *thread, const struct journal_record *record, size_t steady,
               struct original *original)
{
    bool is_repeat = repeats_may_refer_to(original) &&
                     repeats_start_alike(record, original->record, steady) &&
                     repeats_append(record, steady, original);
    if (__builtin_expect(!is_repeat, false)) {
        original->record = log_append(record);
        original->number = original->record ? log_end.whole_records : 0;
    }
    pending_forget_polls(thread);
}
