/* Keeps a crash loop, or a disk that is nearly full, from being filled with reports. */
#pragma once

#include "core/base/error.h"

/* For each host that uses the home. */
enum {
    SAME_CRASH_PER_HOUR = 100,
    ALL_CRASHES_PER_HOUR = 500,
};

/* Past this much in a day, reports are saved without their traces. */
#define TRACE_BYTES_PER_DAY ((uint64_t)2 << 30)

/* Traces leave this much of the disk free, or a tenth of a small one. */
#define DISK_RESERVE ((uint64_t)256 << 20)

struct report_quota {
    bool with_trace;
    uint64_t refused_before; /* reports that were not saved since the last one that was */
};

/*
 * Books a report of the crash `key` with a trace of that size in the home, which must exist. A
 * refusal is an error, and is counted. `now` is in seconds since 1970.
 */
MUST_CHECK struct error *report_quota_book(const char *key, uint64_t trace_size, int64_t now,
                                           struct report_quota *quota);
