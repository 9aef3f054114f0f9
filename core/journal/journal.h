/*
 * The journal: shared memory in which the recorder keeps an application's calls, and from which
 * another process makes a trace. It opens with `struct journal`; all else is found by offsets from
 * its start, where 0 means none. Both sides come from one build, so the layout may change freely.
 * The application may overwrite any byte, so no field is a bool, which has invalid values.
 *
 * A call is first written to its thread's stage, then forwarded, then moved to the log of the
 * current epoch. Each epoch but the first opens with a checkpoint, which makes older ones needless.
 */
#pragma once

#include "core/journal/crash.h"
#include "core/journal/record.h"

#define JOURNAL_NAME "crashtool-journal"

/* Only a core file brings a journal of another build, and this tells it apart. */
#define JOURNAL_MAGIC                                                                              \
    (journal_hash(sizeof(struct journal) * CALL_LIMIT, CRASHTOOL_VERSION, sizeof CRASHTOOL_VERSION))

enum {
    JOURNAL_THREADS = 1024,
    JOURNAL_EPOCHS = 8,
    JOURNAL_DEVICES = 16,
    JOURNAL_SEALS = 64,
    JOURNAL_CHANGES = 256,
    JOURNAL_SITES = 8192,
    JOURNAL_QUEUE_SLOTS = 512,
    JOURNAL_COMPLETIONS = 2048,
    JOURNAL_CHUNK_SIZE = 64 << 10,
    JOURNAL_HUGE_PAGE = 2 << 20, /* the recorder maps a journal at a multiple of this */
    JOURNAL_STAGE_SIZE = 16 << 10,
    JOURNAL_SITE_DEPTH = 32,
    JOURNAL_PYTHON_DEPTH = 24,
};

/* A piece of a log: records and repeats, back to back. */
struct journal_chunk {
    _Atomic uint64_t next;
    _Atomic uint64_t used;
    char records[JOURNAL_CHUNK_SIZE - 2 * sizeof(uint64_t)];
};

struct journal_epoch {
    uint64_t checkpoint;   /* the first chunk of the records that rebuild the state at its start */
    uint64_t log;          /* the first chunk of its calls */
    uint64_t calls_before; /* in all earlier epochs */
    uint32_t seals;        /* how many of the journal's seals its reads have yet to set, or 0 */
    uint16_t supersedes;   /* once sealed, it makes as good a start as any earlier epoch */
    uint16_t hasty;        /* commands of earlier epochs may have been unfinished even so */
    uint16_t lacks_callbacks; /* some that earlier calls registered had yet to come */
};

struct journal_thread {
    int32_t id;            /* the system's; 0 once the thread has ended */
    _Atomic uint32_t used; /* of the stage, which holds the calls in flight, outermost first */
    uint32_t number;
    _Atomic uint32_t busy; /* how many of those may change the state of an object */
    uint64_t polled; /* the event that it last found unfinished, unless it has made a call since */
    char stage[JOURNAL_STAGE_SIZE - 3 * sizeof(uint64_t)];
};

/* Where the application made a call. */
struct journal_site {
    uint64_t addresses[JOURNAL_SITE_DEPTH]; /* return addresses, innermost first; zeros follow */
    struct journal_data python;             /* a pack: function, file and line of each frame */
};

struct journal_device {
    uint64_t handle;
    uint64_t local_memory_size;
    uint64_t max_work_group_size;
    uint64_t max_allocation_size;
    uint8_t api; /* enum api_id */
    uint8_t is_cpu;
    uint8_t calls_back_at_once;  /* so a watched command with no callback yet has not finished */
    uint8_t marks_progress;      /* itself, in the journal, which no fault can make it misstate */
    uint8_t takes_extra_options; /* those of ABOUT_EXTRA_OPTIONS */
    char type[16];
    char platform[256];
    char platform_version[256];
    char name[256];
    char version[256];
    char driver_version[256];
    char extensions[6144];
};

struct journal_change {
    uint64_t tick; /* it holds for calls that begin from here on; 0 before the driver has started */
    uint32_t kind; /* enum host_change_kind */
    uint32_t float_mode;
    uint16_t site;
    uint16_t python_site;
    char setting[128]; /* NAME=VALUE, or the name alone where it is unset */
};

/* The test that runs from a tick on. An empty id stands for none. */
struct journal_test {
    uint64_t previous;
    uint64_t tick;
    uint64_t length;
    char id[];
};

enum journal_flag {
    JOURNAL_NO_DATA = 1 << 0,
    JOURNAL_FORKED = 1 << 1,             /* objects may have been made by the parent */
    JOURNAL_HOST_WRITES_MISSED = 1 << 2, /* it cost too much to look for them */
    JOURNAL_CHANGES_MISSED = 1 << 3,
    JOURNAL_PROGRESS_MISSED = 1 << 4, /* a watched command may have ended unnoted */
};

struct journal {
    uint64_t magic;
    uint64_t size;
    uint32_t flags;
    _Atomic uint32_t lost_calls; /* for which there was no room */
    _Atomic uint64_t clock;      /* a call begins at an odd tick and ends at an even one */

    /* Commands and waits, counted only where CRASHTOOL_HANG_TIMEOUT is set. */
    _Atomic uint64_t work_begun;
    _Atomic uint64_t work_done;

    /* In a forked child: the first chunk of the records that rebuild its parent's objects. */
    uint64_t inheritance;

    _Atomic uint64_t latest_test;

    uint32_t first_float_mode; /* in which the driver started */
    _Atomic uint32_t change_count;
    struct journal_change changes[JOURNAL_CHANGES];

    /* Epoch N lies at N % JOURNAL_EPOCHS. */
    _Atomic uint32_t oldest_epoch;
    _Atomic uint32_t newest_epoch;
    struct journal_epoch epochs[JOURNAL_EPOCHS];
    /* The driver makes one non-zero after a checkpoint's last read on each queue. */
    _Atomic uint64_t seals[JOURNAL_SEALS];

    /*
     * The `began` of watched commands that have completed: the latest of each in-order queue in
     * the first JOURNAL_QUEUE_SLOTS, then a ring for the other queues. A GPU may be given these
     * pages.
     */
    _Alignas(4096) _Atomic uint64_t completions[JOURNAL_COMPLETIONS];

    _Atomic uint32_t thread_count;
    _Atomic uint32_t site_count;
    _Atomic uint32_t device_count;
    uint64_t threads[JOURNAL_THREADS];
    uint64_t sites[JOURNAL_SITES]; /* site N is at N - 1 */
    struct journal_device devices[JOURNAL_DEVICES];

    struct journal_crash crash;
};
