/*
 * All that is known of a stored report, worked out for a reader. `crashtool show` prints it, and
 * the server sends the same JSON. Strings are NULL where they do not apply.
 */
#pragma once

#include "core/model/source.h"
#include "core/report/findings.h"
#include "db/device_counts.h"
#include "view/calls.h"

/* From `first_line` on, a source's lines are those of `file`, starting at its `line`. */
struct view_span {
    int first_line;
    char *file; /* NULL for the program's own text */
    int line;
};
DECLARE_SHAPE(view_span)

struct view_program {
    uint32_t program;
    char *options;
    char *source;      /* with its headers in place */
    int kernel_line;   /* where the kernel at fault is defined, or 0 */
    int fault_line;    /* the line at fault, once triage has found it, or 0 */
    char *fault_place; /* that line as the user knows it: "line 9 of tone.cl" */
    LIST_OF(struct view_span) spans;
};
DECLARE_SHAPE(view_program)

struct view_reproducer {
    char *source; /* of all its programs */
    struct string_list calls;
};
DECLARE_SHAPE(view_reproducer)

struct view {
    char *bucket;
    char *kind;
    char *title;
    char *kernel;
    char *call;
    char *cause; /* this and `blame` are NULL until a report of its bucket is triaged */
    char *blame;
    char *cause_from; /* the id of the report in its bucket that they are of, if another */
    char *summary;    /* what was seen */
    char *place;      /* where it lies, as a sentence */
    char *driver;
    struct string_list backtrace; /* folded */
    struct string_list missing;
    struct string_list null_arguments;

    struct view_call call_at_fault;
    struct view_launch launch;
    LIST_OF(struct view_call) last_calls;
    uint64_t call_count;
    struct view_data data;
    LIST_OF(struct view_program) programs; /* those of the fault first */

    char *versions;       /* "fails on PoCL 3.1, passes on 7.1" */
    char *driver_verdict; /* "Fixed in PoCL 7.1." */
    struct string_list likely_duplicates;
    int64_t bucket_count; /* of crashes */
    struct device_counts bucket_devices;
    struct view_reproducer reproducer;

    const struct report *report; /* the caller's, which must outlive the view */
    struct findings findings;
};

MUST_CHECK struct error *view_load(struct db *db, const struct report *report, struct view *view);
void view_clear(struct view *view);

/* The text that is shown for one of its programs. */
struct source view_source(const struct view *view, uint32_t program);

/* One object with the fields of the view, of the report and of the findings. */
json_t *view_to_json(const struct view *view);

/* Its member `reproducer` alone, with the figures of the reduction; null where there is none. */
json_t *view_reproducer_to_json(const struct view *view);
