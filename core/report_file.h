/*
 * The report file: a tar archive, compressed with zstd, of report.json, trace.jsonl and blobs/.
 * Reading trusts nothing in it, and refuses a later format with ERROR_TOO_NEW.
 */
#pragma once

#include "core/report.h"
#include "core/trace_codec.h"

#define REPORT_FILE_SUFFIX ".crash"
#define REPORT_UNPACKED_LIMIT ((size_t)2 << 30)

enum {
    REPORT_FORMAT = 1,
    REPORT_JSON_LIMIT = 8 << 20,
};

/* report.json alone. A report read from it has an empty trace. */
GBytes *report_to_json(const struct report *report);
MUST_CHECK struct error *report_from_json(GBytes *json, struct report **report);

/* Atomic and durable. */
MUST_CHECK struct error *report_file_save(const struct report *report, const char *path);
MUST_CHECK struct error *report_file_write(const struct report *report, int descriptor);

/* `limit` bounds the unpacked size, in bytes. */
MUST_CHECK struct error *report_file_load(const char *path, size_t limit, struct report **report);
MUST_CHECK struct error *report_file_read(int descriptor, size_t limit, struct report **report);
MUST_CHECK struct error *report_file_parse(GBytes *file, size_t limit, struct report **report);

/* Whether data that starts with these bytes claims to be a report file. */
bool report_file_has_magic(const void *start, size_t size);
