/* What has been learnt about a report since its capture: replays, a diagnosis, a reproducer. */
#pragma once

#include "core/report/report.h"

enum outcome {
    OUTCOME_ERROR, /* ours */
    OUTCOME_REPRODUCED,
    OUTCOME_DIFFERENT, /* another fault */
    OUTCOME_PASSED,
    OUTCOME_REJECTED, /* a call returned an error */
    OUTCOME_FLAGGED,  /* the checker complained */
    OUTCOME_BUILD_FAILED,
    OUTCOME_UNSUPPORTED,
    OUTCOME_INCONCLUSIVE, /* no fault, but the work at fault did not run on its data */
};

enum blame {
    BLAME_UNKNOWN,
    BLAME_APPLICATION,
    BLAME_DRIVER
};

extern const char *const outcome_names[];
extern const char *const blame_names[];

/* One row of the device table. */
struct replay {
    char *device;  /* its name in `crashtool devices` */
    char *driver;  /* driver_name() */
    char *version; /* driver_release() */
    enum outcome outcome;
    int hits; /* runs that reproduced the fault */
    int runs;
    char *detail; /* the other fault, the error, or the missing feature */
};
DECLARE_SHAPE(replay)

struct replay_table {
    LIST_OF(struct replay) rows;
};
DECLARE_SHAPE(replay_table)

struct experiment {
    char *change; /* "-cl-opt-disable", "local size 1" */
    enum outcome outcome;
};
DECLARE_SHAPE(experiment)

/* A work-item's global id. */
struct item_id {
    int dimensions; /* 0 where it is not known */
    uint64_t x;
    uint64_t y;
    uint64_t z;
};
DECLARE_SHAPE(item_id)

/* Bytes of a whole buffer. */
struct byte_range {
    uint32_t memory; /* 0 for none */
    uint64_t offset;
    uint64_t size;
};
DECLARE_SHAPE(byte_range)

struct diagnosis {
    char *cause; /* one sentence; NULL before triage */
    char *rule;  /* the name of the rule that found it */
    enum blame blame;
    struct string_list evidence;
    LIST_OF(struct experiment) experiments;
    /* The faulting line, where known, in the text that program_source() gives for `program`. */
    uint32_t program;
    int line;
    /* Where the program has no source: the file of `line`, as its debug information has it. */
    char *file;
    /*
     * Tells the bugs of one kernel apart, alike on every driver: the rule, the faulting statement
     * and the memory that it misuses. NULL where the place in the kernel is not known.
     */
    char *site;
    /* Of the call at fault, which a replay may know better than the capture; or 0. */
    uint64_t call_number;
    struct item_id item;       /* that faults */
    struct byte_range element; /* of that launch's input, which the bad value comes from */
};
DECLARE_SHAPE(diagnosis)

/* The call at fault as the diagnosis knows it, or else as the capture does; or NULL. */
const struct call *diagnosed_call(const struct report *report, const struct diagnosis *diagnosis);

struct reduction {
    uint64_t tokens_before;
    uint64_t tokens_after;
    uint64_t calls_before;
    uint64_t calls_after;
    uint64_t data_before; /* non-zero bytes */
    uint64_t data_after;
    uint64_t candidates;
    double seconds;
    bool finished;              /* false after a time limit or Ctrl-C: it can go on from here */
    struct replay confirmation; /* in fresh processes on the real device */
    struct fault fault;         /* as the reproducer shows it */
    char *likeness;             /* equal for reproducers that differ only in names */
};
DECLARE_SHAPE(reduction)

/* Whether the first makes the worse reproducer: larger all round, else unfinished, else longer. */
bool reduction_is_worse(const struct reduction *first, const struct reduction *second);

/* What happened when an exported program was built and run. */
struct export_check {
    char *format; /* "c" or "python" */
    char *digest; /* of its code and data: the check holds for no other program */
    struct replay result;
};
DECLARE_SHAPE(export_check)

struct export_checks {
    LIST_OF(struct export_check) rows; /* one for each format at most */
};
DECLARE_SHAPE(export_checks)

struct findings {
    struct replay_table replays;
    struct diagnosis diagnosis;
    struct trace *reproducer; /* or NULL */
    struct reduction reduction;
    struct export_checks checks;
    /* Where the report has no calls, they may be those of another in its bucket: this one. */
    struct report *twin;
};

void findings_clear(struct findings *findings);

/* "fails on PoCL 3.1 and 5.0, passes on 7.1" for each driver whose versions differ; or NULL. */
char *replay_table_version_summary(const struct replay_table *table);

/* The outcome for people: "reproduced", but "flaky" where only some runs hit. */
const char *replay_outcome_text(const struct replay *replay);
