/*
 * One call in a journal: a fixed part, its arguments as raw words, then attachments that hold what
 * its pointers pointed to. Handles stay addresses here; the reader turns them into objects.
 */
#pragma once

#include <stddef.h>

#include "core/trace/table.h"

enum record_flag {
    RECORD_WATCHED = 1 << 0,  /* its completion will show in the journal's `completions` */
    RECORD_EXITING = 1 << 1,  /* it began after exit() had */
    RECORD_STAND_IN = 1 << 2, /* the recorder's own, for something that the host did */
    RECORD_RESULTS = 1 << 3,  /* and that is what it got from the read that began at `result` */
};

/* Records that are no calls. */
enum {
    RECORD_OBJECT = CALL_LIMIT, /* in a checkpoint: the state of one object, by enum object_word */
    RECORD_STORAGE,             /* where a buffer lies in the process, by enum storage_word */
};

enum object_word {
    OBJECT_WORD_HANDLE,
    OBJECT_WORD_KIND,
    OBJECT_WORD_REFERENCES,
    OBJECT_WORD_QUEUE, /* through which SVM can be written */
    OBJECT_WORDS
};

enum storage_word {
    STORAGE_WORD_HANDLE,
    STORAGE_WORD_ADDRESS,
    STORAGE_WORDS
};

struct journal_record {
    uint64_t began; /* 0 for a query in flight; for RECORD_OBJECT, that of the object's maker */
    uint64_t ended;
    uint64_t result; /* the handle or pointer that it returned */
    /* From here on, a repeated call has the same bytes. */
    int32_t status;
    uint32_t thread;
    uint32_t callback; /* the low half of the `began` of the call that registered it, or 0 */
    uint16_t call;
    uint16_t size; /* with words and attachments */
    uint16_t site;
    uint16_t python_site;
    uint16_t word_count;
    uint16_t flags;
    uint64_t words[];
};

/*
 * In a log, stands for a record that differs from an earlier one of its epoch only in these fields
 * and its last words. The mark in its first word tells it from a record.
 */
struct journal_repeat {
    uint64_t marked_began;
    uint32_t duration; /* in ticks */
    uint32_t original; /* counts the log's whole records, from 0 */
    uint16_t site;
    uint16_t python_site;
    uint16_t tail_size;
    uint16_t flags;
    uint64_t tail[];
};

#define REPEAT_MARK (UINT64_C(1) << 63)

enum {
    /* The most that a log's repeats stand for, so that a reader can refuse a damaged one's. */
    MOST_REPEATED_BYTES = 64 << 20
};

/* What an attachment is about: the position of a parameter, or one of these. For packs, see
 * source/includes/pack.h. */
enum attachment_subject {
    ABOUT_RESULT = API_MAX_PARAMETERS, /* the size of the object made, or its contents */
    ABOUT_HEADERS,                     /* a pack: includer, operand, path and text of each */
    ABOUT_EXTRA_OPTIONS,               /* a pack: a variable, and what it adds to a build */
    ABOUT_KERNEL_NAMES,                /* a pack */
};

enum attachment_form {
    FORM_INLINE,     /* the bytes follow */
    FORM_DATA,       /* a struct journal_data follows */
    FORM_UNREADABLE, /* nothing follows */
};

struct journal_attachment {
    uint16_t subject;
    uint16_t form;
    uint32_t length; /* of what follows, before it is padded to whole words */
    char payload[];
};

/* Bytes that lie elsewhere in the journal. */
struct journal_data {
    uint64_t offset; /* 0 where they were not kept */
    uint64_t size;
    uint64_t sample;  /* of bytes that were not kept: see journal_sample_offset() */
    uint64_t inexact; /* with no size: the host may have stored there unseen */
};

static inline size_t journal_padded(size_t size)
{
    return (size + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
}

/* The record's first attachment about `subject`, or NULL. It stays within the record's size. */
static inline const struct journal_attachment *
record_attachment(const struct journal_record *record, int subject)
{
    size_t at = sizeof *record + record->word_count * sizeof(uint64_t);
    while (at + sizeof(struct journal_attachment) <= record->size) {
        const struct journal_attachment *attachment = (const void *)((const char *)record + at);
        at += sizeof *attachment + journal_padded(attachment->length);
        if (attachment->subject == subject && at <= record->size)
            return attachment;
    }
    return NULL;
}

/* A call's argument by its meaning; 0 where it has no such parameter. */
static inline uint64_t record_word(const struct journal_record *record, enum api_meaning meaning)
{
    int position = api_find_meaning(record->call, meaning);
    return position == API_NONE ? 0 : record->words[position];
}

/* Whether its call has any of these enum api_effect. */
static inline bool record_has(const struct journal_record *record, unsigned effects)
{
    return (api_calls[record->call].effects & effects) != 0;
}

/* 2^64 over the golden ratio: a product with it has well-mixed high bits. */
#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

/* Quick, and no defence against an adversary. Start with 0. */
static inline uint64_t journal_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            __builtin_memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            __builtin_memcpy(&word, (const char *)bytes + at, size - at);
        hash = (hash ^ word) * HASH_FACTOR + size;
        hash ^= hash >> 29;
    }
    return hash;
}

/*
 * Bytes that cost too much to copy leave the hash of a few words, spread over them. By that the
 * reader tells whether memory that it reads late still holds them.
 */
enum {
    JOURNAL_SAMPLE_WORDS = 8
};

static inline size_t journal_sample_offset(size_t size, int word)
{
    return (size - sizeof(uint64_t)) * word / (JOURNAL_SAMPLE_WORDS - 1);
}
