/*
 * A regression suite: the script `run`, and for each bucket a folder with its C program and a
 * test.txt of facts. The script is the same in every suite, and reads those facts as data.
 */
#pragma once

#include "core/base/tar.h"
#include "core/report/findings.h"

struct suite {
    const char *prefix; /* of each file's name */
    struct tar_members files;
    bool has_api[API_ID_COUNT];
    int tests;                  /* that can run */
    struct string_list skipped; /* "BUCKET is skipped: why", for each other */
};

struct suite suite_new(const char *prefix);
void suite_clear(struct suite *suite);

/* A report that gives no test which could fail is added as a skipped one. */
void suite_add(struct suite *suite, const char *bucket, const struct report *report,
               const struct findings *findings);

/* For a bucket with no report to go by. */
void suite_add_skipped(struct suite *suite, const char *bucket, const char *reason);
