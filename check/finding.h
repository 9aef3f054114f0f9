/* What `check` has found: each mistake once, as a report with its cause. */
#pragma once

#include "core/report/findings.h"

struct finding {
    struct report *report;
    struct diagnosis diagnosis;
    json_t *place;   /* as place_to_json() gives it */
    char *statement; /* at fault, or NULL */
    char *rival_statement;
    int argument;             /* by which a kernel misuses a buffer, or API_NONE */
    struct string_list tests; /* in which it was seen */
    char *suppression;        /* the line of a suppressions file that accepts it, or NULL */
};

struct finding_list {
    struct finding *items;
    size_t count;
};

void finding_list_clear(struct finding_list *findings);

/* The report of a violation at the call `number` of `trace`, with the other facts of `run`. */
struct report *finding_report(const struct report *run, const struct trace *trace, uint64_t number,
                              const struct fault *violation, const struct device_info *device);

/* Takes over the report. Where the mistake is listed already, only its test is noted. */
void finding_list_add(struct finding_list *findings, struct report *report);

size_t finding_list_count_open(const struct finding_list *findings);

/* "data-race". */
const char *finding_rule(const struct finding *finding);

/* The kernel's name or, where there is none, the call's. */
const char *finding_subject(const struct finding *finding);

/* A line in one of the user's files. Unknown parts are NULL and 0; it owns nothing. */
struct file_line {
    const char *file;
    int line;
};

struct file_line finding_location(const struct finding *finding);
struct file_line finding_caller(const struct finding *finding);
