/*
 * The report file: a tar archive, compressed with zstd, of report.json, trace.jsonl and blobs/.
 * Reading trusts nothing in it, and refuses a later format with ERROR_TOO_NEW.
 */
#pragma once

#include "core/base/digest.h"
#include "core/base/tar.h"
#include "core/report/report.h"
#include "core/trace/codec.h"

#define REPORT_FILE_SUFFIX ".crash"
#define REPORT_UNPACKED_LIMIT ((size_t)2 << 30)

enum {
    REPORT_FORMAT = 2,
    REPORT_JSON_LIMIT = 8 << 20,
    REPORT_PIECE_SIZE = 1 << 20,
};

/* report.json alone. A report read from it has an empty trace. */
GBytes *report_to_json(const struct report *report);
MUST_CHECK struct error *report_from_json(GBytes *json, struct report **report);

/* All that the report's file holds, in order. */
struct tar_members report_members_of(const struct report *report);

/* Atomic and durable. */
MUST_CHECK struct error *report_file_save(const struct report *report, const char *path);
MUST_CHECK struct error *report_file_write(const struct report *report, int descriptor);
MUST_CHECK struct error *report_file_bytes(const struct report *report, GBytes **file);

/* `limit` bounds the unpacked size, in bytes. */
MUST_CHECK struct error *report_file_load(const char *path, size_t limit, struct report **report);
MUST_CHECK struct error *report_file_read(int descriptor, size_t limit, struct report **report);
MUST_CHECK struct error *report_file_parse(GBytes *file, size_t limit, struct report **report);

/* Checks all but the trace's lines, and gives the report with an empty trace. */
MUST_CHECK struct error *report_file_skim(GBytes *file, size_t limit, struct report **report);

enum report_member {
    MEMBER_JSON,
    MEMBER_TRACE,
    MEMBER_BLOB,
};

/* Is given each member in pieces of at most REPORT_PIECE_SIZE bytes, and then its digest. */
struct report_sink {
    struct error *(*take_piece)(struct report_sink *sink, const void *data, size_t size);
    void (*end_member)(struct report_sink *sink, enum report_member member,
                       const struct digest *digest);

    /*
     * Left for the sink's owner: what trace_unpack() needs to check the trace, with zeros for
     * blobs. It has no lines where they are longer than one piece.
     */
    struct packed_trace outline;
};

/*
 * Reads `file`, or the descriptor where that is NULL, in little memory whatever its size. The
 * report comes back with an empty trace, and its own is passed on unchecked.
 */
MUST_CHECK struct error *report_file_stream(GBytes *file, int descriptor, size_t limit,
                                            struct report_sink *sink, struct report **report);

/* Whether data that starts with these bytes claims to be a report file. */
bool report_file_has_magic(const void *start, size_t size);
