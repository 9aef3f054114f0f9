/* A record in the making. It lies on its thread's stage, where a reader finds calls in flight. */
#pragma once

#include <string.h>

#include "collector/recorder/journal/arena.h"
#include "collector/recorder/journal/threads.h"

struct pending_record {
    struct thread *thread;
    struct journal_record *record;
    struct block *contents; /* of memory, which go with the epoch */
    struct block *details;  /* sources and the like, which stay while the object does */
    uint64_t owner;         /* of what it makes; see struct live_object */
    size_t kept;            /* bytes of contents */
    size_t skipped;         /* bytes of contents that were not kept */
    struct late_copy *late; /* where a copy may run during the call; see contents.h */
};

enum {
    /* Words, and one attachment that is not inline about each subject, always fit in this. */
    RECORD_RESERVE = 1024,
};

/* Volatile, or the loop would become a call of memcpy, which is slower for so few. */
static inline void copy_words(void *to, const void *from, size_t count)
{
    for (size_t i = count; i-- > 0;)
        ((volatile uint64_t *)to)[i] = ((const uint64_t *)from)[i];
}

/* Lays a record out at `place`, with no attachments. */
static inline struct journal_record *record_start(void *place, int call, const uint64_t *words,
                                                  int word_count)
{
    struct journal_record *record = place;
    *record = (struct journal_record){
        .call = call,
        .size = sizeof *record + word_count * sizeof *words,
        .word_count = word_count,
    };
#pragma GCC unroll 9
    for (int i = 0; i < word_count; i++) {
        /* The analyzer cannot see the API table, from which most callers take the count. */
        record->words[i] = words[i]; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
    }
    return record;
}

/* Opens one `above` bytes up the stage. False where callbacks have nested too deep for that. */
static inline bool pending_open_at(struct pending_record *pending, struct thread *thread,
                                   size_t above, int call, const uint64_t *words, int word_count)
{
    if (above + RECORD_RESERVE > sizeof thread->shared.stage)
        return false;

    bool is_exiting = session.journal->crash.exiting;
    struct journal_record *record =
        record_start(thread->shared.stage + above, call, words, word_count);
    record->thread = thread->shared.number;
    record->callback = thread->nesting.callback;
    record->flags = is_exiting ? RECORD_EXITING : 0;
    *pending = (struct pending_record){.thread = thread, .record = record};
    return true;
}

/* The same at the foot of the stage, after thread_enter_as_usual(). */
static inline struct pending_record pending_open_as_usual(struct thread *thread, int call,
                                                          const uint64_t *words, int word_count)
{
    struct journal_record *record = record_start(thread->shared.stage, call, words, word_count);
    record->thread = thread->shared.number;
    return (struct pending_record){.thread = thread, .record = record};
}

static inline bool pending_open(struct pending_record *pending, struct thread *thread, call_id id,
                                const uint64_t *words)
{
    return pending_open_at(pending, thread, thread->nesting.stage_floor, id, words,
                           api_calls[id].parameter_count);
}

/* How far up the stage the record reaches. */
static inline size_t pending_top(const struct pending_record *pending)
{
    return (char *)pending->record - pending->thread->shared.stage + pending->record->size;
}

/* From here on a reader takes the call to be in flight. */
static inline void pending_publish(const struct pending_record *pending)
{
    atomic_store_explicit(&pending->thread->shared.used, pending_top(pending),
                          memory_order_release);
}

static inline void pending_begin(const struct pending_record *pending)
{
    ROUTINE_LOCK_SCOPE;
    pending->record->began = session_tick();
}

static inline void pending_end(const struct pending_record *pending)
{
    pending->record->ended = atomic_load_explicit(&session.journal->clock, memory_order_relaxed);
}

/* Appends an attachment and gives its payload, for the caller to fill. */
static inline void *record_attach(struct journal_record *record, int subject,
                                  enum attachment_form form, size_t length)
{
    struct journal_attachment *attachment = (void *)((char *)record + record->size);
    record->size += sizeof *attachment + journal_padded(length);

    /* Padding is zero, so that equal calls give equal bytes. */
    ((uint64_t *)((char *)record + record->size))[-1] = 0;
    *attachment = (struct journal_attachment){subject, form, length};
    return attachment->payload;
}

static inline void record_attach_data(struct journal_record *record, int subject,
                                      struct journal_data data)
{
    memcpy(record_attach(record, subject, FORM_DATA, sizeof data), &data, sizeof data);
}

static inline void pending_attach_unreadable(const struct pending_record *pending, int subject)
{
    record_attach(pending->record, subject, FORM_UNREADABLE, 0);
}

/* Copies bytes that are known to be readable. */
void pending_attach(struct pending_record *pending, int subject, const void *bytes, size_t size);

/* Copies bytes of the application's, or notes that they are unreadable. */
void pending_attach_checked(struct pending_record *pending, int subject, const void *pointer,
                            size_t size);

/* The bytes of an attachment in this process's journal; NULL where it has none. */
const void *record_bytes(const struct journal_record *record, int subject, size_t *size);

/* A call has come between the thread's polls. */
static inline void pending_forget_polls(struct thread *thread)
{
    thread->shared.polled = 0;
    thread->finished_event = 0;
}

/* Moves the finished call to the log. */
void pending_commit(struct pending_record *pending);

/* The same for a record of the recorder's own, which stands for something that the host did. */
void pending_commit_stand_in(struct pending_record *pending);
