/* The journal's epochs: finished calls, and the bytes that they refer to. All needs the lock. */
#pragma once

#include "collector/recorder/journal/arena.h"

/* A list of chunks that is being written. */
struct chain {
    uint64_t *first;
    struct journal_chunk *last;
};

bool chain_append(struct chain *chain, const struct journal_record *record);
void chain_give(uint64_t *first);

/* What the newest epoch holds. */
struct log_usage {
    size_t record_bytes; /* with each repeat as the record that it stands for */
    size_t kept_bytes;
    size_t skipped_bytes;
    bool lossy; /* some contents are missing, so it will not replay exactly */
};

/* The end of the newest epoch's log. Only log.c and repeats.h write it. */
extern struct log_end {
    struct chain chain;
    struct log_usage usage;
    uint64_t calls;         /* in all epochs */
    uint64_t whole_records; /* likewise */
    uint64_t whole_before;  /* this epoch */
} log_end;

static inline const struct log_usage *log_usage(void)
{
    return &log_end.usage;
}

/* Set now and then, as the log grows: it is time to see whether a checkpoint is due. */
extern atomic_bool log_wants_tending;

/* Gives the copy in the log, or NULL where there was no room. */
const struct journal_record *log_append(const struct journal_record *record);
void log_count_contents(size_t kept, size_t skipped);

/* The blocks will go with the newest epoch, and so outlast all records that are in a log now. */
void log_adopt(struct block **blocks);

uint32_t log_epoch_count(void);
struct journal_epoch *log_epoch(uint32_t number);

/* Takes over the checkpoint's chunks. There must be room for another epoch. */
void log_open_epoch(struct journal_epoch epoch, bool lossy);
void log_drop_oldest(void);
