/* A report: a trace, plus the fault, the stacks and the environment. Unknown strings are NULL. */
#pragma once

#include "core/report/device_info.h"
#include "core/report/symptoms/symptom.h"

enum report_origin {
    ORIGIN_CAPTURED,
    ORIGIN_PASTED, /* read from the text of a debugger or a mail; it has no trace */
};

/* How much of the application's own material a report holds. Each level includes those before. */
enum report_content {
    CONTENT_STACK,
    CONTENT_SOURCE, /* the calls and kernel sources, without buffer contents or scalar values */
    CONTENT_DATA,
};

extern const char *const report_origin_names[];
extern const char *const report_content_names[];

/* A report that was read from a mail has these among its annotations. */
#define ANNOTATION_SUBJECT "mail.subject"
#define ANNOTATION_MESSAGE_ID "mail.message_id"

/* The id of the test in which the fault came, and why a program asked for a report. */
#define ANNOTATION_TEST "test"
#define ANNOTATION_REASON "reason"

/* Of a process that MPI or a scheduler has started. */
#define ANNOTATION_RANK "rank"
#define ANNOTATION_JOB "job"

struct application {
    char *name;
    char *version;
    char *executable;
    int process_id;
    LIST_OF(struct pair) annotations;
};
DECLARE_SHAPE(application)

struct host {
    char *system;    /* "Debian GNU/Linux 12 (bookworm)" */
    char *kernel;    /* "Linux 6.1.0" */
    char *processor; /* "x86_64" */
    uint64_t stack_limit;
};
DECLARE_SHAPE(host)

struct module {
    char *path;
    char *build_id;
    uint64_t start;
    uint64_t end;
};
DECLARE_SHAPE(module)

struct report {
    char *id;     /* ID_LENGTH hexadecimal digits */
    int64_t time; /* of the fault, in seconds since 1970 */
    char *tool_version;
    enum report_origin origin;
    enum report_content content;
    struct application application;
    struct host host;
    struct device_info device;
    struct fault fault;
    LIST_OF(struct stack) threads; /* the faulting one first */
    LIST_OF(struct module) modules;
    struct string_list notes; /* sentences on what is missing, inexact or not replayable */

    struct trace *trace; /* never NULL, but it may be empty */
    /* Captured here by this user, so it needs no sandbox. Only the database sets this. */
    bool trusted;
};

/* All but `trace` and `trusted`. */
extern const struct shape report_shape;

/* An empty report with a random id and the current time. */
struct report *report_new(void);
struct report *report_copy(const struct report *report);
void report_free(struct report *report);
DEFINE_AUTO(report)

/* The faulting thread's stack; an empty one where there is none. */
const struct stack *report_stack(const struct report *report);

/* The value of an annotation, or NULL. */
const char *report_annotation(const struct report *report, const char *name);

/* Adds an annotation, unless the report has one of that name or the value is NULL. */
void report_annotate(struct report *report, const char *name, const char *value);

/* Names the test that made the call at fault, if one did. */
void report_name_test(struct report *report);

/* The call at fault in the trace, or NULL. */
const struct call *report_call(const struct report *report);
