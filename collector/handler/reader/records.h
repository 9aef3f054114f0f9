/* A journal's records, copied out and checked, from the best epoch to start at. */
#pragma once

#include "collector/handler/reader/journal_file.h"
#include "core/base/list.h"
#include "source/includes/pack.h"

struct record_list {
    const struct journal_record **items;
    size_t count;
};

struct records {
    struct record_list restores; /* the checkpoint's calls, by `began` */
    struct record_list states;   /* its RECORD_OBJECT records */
    struct record_list calls;    /* since then, by `began`; those in flight have not `ended` */
    const struct journal_record *in_flight; /* the innermost of the chosen thread, or NULL */
    int64_t thread;                         /* the number of the chosen thread, or -1 */
    uint64_t calls_before;
    bool starts_at_checkpoint;
    bool checkpoint_is_sealed;
    bool checkpoint_is_hasty;
    bool checkpoint_lacks_callbacks;
    bool damaged;
    GPtrArray *copies;
};

/* `thread_id` is the system's, or 0. With `hangs`, its polling counts as a call in flight. */
struct records records_gather(const struct journal_file *file, int thread_id, bool hangs);
void records_clear(struct records *records);

/* The system's id of a thread that waits, else of one that polls, else of one in a call; or 0. */
int records_blocked_thread(const struct journal_file *file);

/* What a record holds about one subject. */
struct attached {
    bool present;
    bool unreadable;
    bool inexact;
    uint64_t size;
    uint64_t sample;
    const char *bytes; /* NULL where they were not kept */
};

struct attached records_attached(const struct journal_file *file,
                                 const struct journal_record *record, int subject);

static inline struct slice attached_slice(struct attached attached)
{
    return (struct slice){attached.bytes, attached.bytes ? attached.size : 0};
}
