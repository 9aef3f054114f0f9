/* What it takes to count a crash without its report. A client sends this first. */
#pragma once

#include "core/report/report.h"

struct crash_summary {
    char *report; /* its id, so that a repeat counts once */
    int64_t time;
    char *signature;             /* the key of report_signature() */
    char *instruction;           /* the fault's, which tells the crashes of one key apart */
    enum report_content content; /* of the report that could follow */
    char *application;
    char *application_version;
    char *driver;
    char *driver_version;
    char *device;
};
DECLARE_SHAPE(crash_summary)

struct crash_summary report_summary(const struct report *report, const char *signature);

/* The server's answer to a crash summary or a report. */
struct receipt {
    char *id;
    char *bucket; /* NULL for a signature that the server has not seen */
    bool wants_report;
    char *known; /* "fixed in PoCL 7.1", or NULL */
};
DECLARE_SHAPE(receipt)
