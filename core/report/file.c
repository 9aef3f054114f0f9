#include "core/report/file.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "core/base/archives.h"
#include "core/base/files.h"
#include "core/base/shape_parsing.h"

#define JSON_MEMBER "report.json"
#define TRACE_MEMBER "trace.jsonl"
#define BLOB_FOLDER "blobs/"

enum {
    BLOCK_SIZE = 64 * 1024,
};

#define LATEST_TIME INT64_C(253402300799) /* the end of the year 9999 */

bool report_file_has_magic(const void *start, size_t size)
{
    static const uint8_t zstd_magic[] = {0x28, 0xb5, 0x2f, 0xfd};
    return size >= sizeof zstd_magic && memcmp(start, zstd_magic, sizeof zstd_magic) == 0;
}

/* ---- report.json */

/* The lowest whose readers know its kind, so that an older server takes all that it can read. */
static int format_needed(const struct report *report)
{
    const struct fault *fault = &report->fault;
    bool is_signal = strcmp(fault_kind_name(fault), fault_kind_names[FAULT_SIGNAL]) == 0;
    return is_signal || fault->kind <= FAULT_HANG ? 1 : REPORT_FORMAT;
}

GBytes *report_to_json(const struct report *report)
{
    AUTO_JSON json = json_pack("{si}", "format", format_needed(report));
    json_object_update_new(json, shape_to_json(&report_shape, report, SET_FIELDS));

    GString *text = g_string_new(NULL);
    json_append(text, json);
    return g_string_free_to_bytes(g_string_append_c(text, '\n'));
}

struct error *report_from_json(GBytes *text, struct report **read)
{
    size_t size = 0;
    const char *json = g_bytes_get_data(text, &size);
    int64_t format = json_peek_integer(json, size, "format");
    if (format > REPORT_FORMAT)
        return error_new(ERROR_TOO_NEW,
                         "a newer crashtool wrote it (format %" PRId64 "); upgrade to read it",
                         format);

    AUTO(report) report = g_new0(struct report, 1);
    report->trace = trace_new();
    TRY(shape_parse(&report_shape, json, size, report));
    if (format < 1)
        return error_new(ERROR_INVALID, "it names no format");
    if (!id_is_valid(report->id))
        return error_new(ERROR_INVALID, "its id is not %d hexadecimal digits", ID_LENGTH);
    if (report->time < 0 || report->time > LATEST_TIME)
        return error_new(ERROR_INVALID, "its time is out of range");

    *read = g_steal_pointer(&report);
    return NULL;
}

/* ---- Writing */

struct tar_members report_members_of(const struct report *report)
{
    struct tar_members members = {0};
    SCOPED(packed_trace) packed = trace_pack(report->trace);
    tar_add(&members, g_strdup(JSON_MEMBER), report_to_json(report));
    tar_add(&members, g_strdup(TRACE_MEMBER), g_bytes_ref(packed.lines));

    GHashTableIter blobs;
    void *digest;
    void *blob;
    g_hash_table_iter_init(&blobs, packed.blobs);
    while (g_hash_table_iter_next(&blobs, &digest, &blob))
        tar_add(&members, g_strconcat(BLOB_FOLDER, digest, NULL), g_bytes_ref(blob));
    return members;
}

struct error *report_file_write(const struct report *report, int descriptor)
{
    SCOPED(tar_members) members = report_members_of(report);
    return tar_write(&members, report->time, descriptor);
}

struct error *report_file_bytes(const struct report *report, GBytes **file)
{
    SCOPED(tar_members) members = report_members_of(report);
    return tar_bytes(&members, report->time, file);
}

static struct error *fill_file(int descriptor, const void *report)
{
    return report_file_write(report, descriptor);
}

struct error *report_file_save(const struct report *report, const char *path)
{
    return file_replace_with(path, fill_file, report);
}

/* ---- Reading */

struct reading {
    Archive *archive;
    size_t limit;
    size_t unpacked;
    struct report *report;
    struct packed_trace packed;
    struct report_sink *sink; /* or NULL */
    bool skips_trace;
    bool has_passed_trace; /* without keeping it */
};

static void reading_clear(struct reading *reading)
{
    archive_free(reading->archive);
    report_free(reading->report);
    packed_trace_clear(&reading->packed);
}

static struct reading reading_new(size_t limit)
{
    struct reading reading = {archive_read_new(), limit, .packed.blobs = blob_table_new()};
    archive_read_support_format_tar(reading.archive);

    /* Left to find the filters itself, libarchive would undo many layers, each with its memory. */
    archive_read_append_filter(reading.archive, ARCHIVE_FILTER_ZSTD);
    return reading;
}

static struct error *past_limit(const char *what, size_t limit)
{
    g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    return error_new(ERROR_TOO_LARGE, "%s unpacks to more than the limit of %s", what, size);
}

/* Extended headers show only in the archive's position, and a sparse member only in its size. */
static struct error *count_member(struct reading *reading, size_t size)
{
    size_t position = (size_t)archive_filter_bytes(reading->archive, 0);
    size_t start = MAX(reading->unpacked, position);
    if (size > reading->limit || start + size > reading->limit)
        return past_limit("the report", reading->limit);

    reading->unpacked = start + size;
    return NULL;
}

static struct error *read_exactly(struct reading *reading, char *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        la_ssize_t got = archive_read_data(reading->archive, data + done, size - done);
        if (got <= 0)
            return archive_failure(reading->archive, ERROR_INVALID);
        done += (size_t)got;
    }
    return NULL;
}

/*
 * Keeps the member in `contents` unless that is NULL, and passes it to the sink if there is one.
 * Without a sink, only a blob gets its digest.
 */
static struct error *read_contents(struct reading *reading, enum report_member member, size_t size,
                                   GBytes **contents, struct digest *digest)
{
    g_autofree char *data = g_try_malloc((contents ? size : MIN(size, REPORT_PIECE_SIZE)) + 1);
    if (!data)
        return error_new(ERROR_TOO_LARGE, "there is not enough memory to unpack the report");

    struct sha256_ctx sum;
    sha256_init(&sum);
    for (size_t done = 0; done < size; done += REPORT_PIECE_SIZE) {
        char *piece = contents ? data + done : data;
        size_t length = MIN(size - done, REPORT_PIECE_SIZE);
        TRY(read_exactly(reading, piece, length));
        if (reading->sink || member == MEMBER_BLOB)
            sha256_update(&sum, length, (uint8_t *)piece);
        if (reading->sink)
            TRY(reading->sink->take_piece(reading->sink, piece, length));
    }

    *digest = digest_finish(&sum);
    if (reading->sink)
        reading->sink->end_member(reading->sink, member, digest);
    if (contents)
        *contents = g_bytes_new_take(g_steal_pointer(&data), size);
    return NULL;
}

static struct error *read_json(struct reading *reading, size_t size)
{
    if (size > REPORT_JSON_LIMIT)
        return past_limit(JSON_MEMBER, REPORT_JSON_LIMIT);

    g_autoptr(GBytes) json = NULL;
    TRY(read_contents(reading, MEMBER_JSON, size, &json, &(struct digest){0}));
    return report_from_json(json, &reading->report);
}

static struct error *read_trace(struct reading *reading, size_t size)
{
    reading->has_passed_trace = reading->skips_trace || (reading->sink && size > REPORT_PIECE_SIZE);
    if (reading->skips_trace)
        return NULL;

    GBytes **lines = reading->has_passed_trace ? NULL : &reading->packed.lines;
    return read_contents(reading, MEMBER_TRACE, size, lines, &(struct digest){0});
}

/* Checking a trace takes its blobs' sizes alone, so zeros that use no memory stand in for them. */
static GBytes *stand_in(size_t size)
{
    static void *zeros;
    if (g_once_init_enter(&zeros))
        g_once_init_leave(&zeros, mmap(NULL, REPORT_UNPACKED_LIMIT, PROT_READ,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));

    if (zeros == MAP_FAILED || size > REPORT_UNPACKED_LIMIT)
        return g_bytes_new_take(g_malloc0(size), size);
    return g_bytes_new_static(zeros, size);
}

static struct error *read_blob(struct reading *reading, const char *name, size_t size)
{
    g_autoptr(GBytes) blob = reading->sink ? stand_in(size) : NULL;
    struct digest digest;
    TRY(read_contents(reading, MEMBER_BLOB, size, blob ? NULL : &blob, &digest));

    if (strcmp(digest.hex, name) != 0)
        return error_new(ERROR_INVALID, "a blob does not match its name");
    g_hash_table_replace(reading->packed.blobs, g_strdup(name), g_steal_pointer(&blob));
    return NULL;
}

static bool has_trace(const struct reading *reading)
{
    return reading->packed.lines || reading->has_passed_trace;
}

static bool is_blob_name(const char *name)
{
    return g_str_has_prefix(name, BLOB_FOLDER) &&
           strlen(name) == strlen(BLOB_FOLDER) + DIGEST_LENGTH;
}

static struct error *read_member(struct reading *reading, ArchiveEntry *entry)
{
    const char *name = archive_entry_pathname(entry);
    size_t size = (size_t)archive_entry_size(entry);
    bool is_file = archive_entry_filetype(entry) == AE_IFREG;
    TRY(count_member(reading, size));

    if (g_strcmp0(name, BLOB_FOLDER) == 0)
        return NULL;
    if (is_file && g_strcmp0(name, JSON_MEMBER) == 0 && !reading->report)
        return read_json(reading, size);
    if (is_file && g_strcmp0(name, TRACE_MEMBER) == 0 && !has_trace(reading))
        return read_trace(reading, size);
    if (is_file && name && is_blob_name(name))
        return read_blob(reading, name + strlen(BLOB_FOLDER), size);
    return error_new(ERROR_INVALID, "it holds '%.80s', which belongs in no report",
                     name ? name : "");
}

static struct error *read_members(struct reading *reading)
{
    ArchiveEntry *entry;
    int status;
    while ((status = archive_read_next_header(reading->archive, &entry)) == ARCHIVE_OK)
        TRY(read_member(reading, entry));

    if (status != ARCHIVE_EOF)
        return archive_failure(reading->archive, ERROR_INVALID);
    if (!reading->report || !has_trace(reading))
        return error_new(ERROR_INVALID, "it lacks " JSON_MEMBER " or " TRACE_MEMBER);

    if (reading->sink)
        reading->sink->outline = TAKE(reading->packed);
    if (reading->sink || reading->skips_trace)
        return NULL;

    g_clear_pointer(&reading->report->trace, trace_free);
    return trace_unpack(&reading->packed, &reading->report->trace);
}

static struct error *finish_reading(struct reading *reading, int opened, struct report **report)
{
    struct error *error = opened == ARCHIVE_OK ? read_members(reading)
                                               : archive_failure(reading->archive, ERROR_INVALID);
    if (error)
        return error->kind == ERROR_INVALID ? error_wrap(error, "the report is damaged") : error;

    *report = g_steal_pointer(&reading->report);
    return NULL;
}

static int open_bytes(struct reading *reading, GBytes *file)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(file, &size);
    return archive_read_open_memory(reading->archive, size ? data : "", size);
}

struct error *report_file_stream(GBytes *file, int descriptor, size_t limit,
                                 struct report_sink *sink, struct report **report)
{
    SCOPED(reading) reading = reading_new(limit);
    reading.sink = sink;

    int opened = file ? open_bytes(&reading, file)
                      : archive_read_open_fd(reading.archive, descriptor, BLOCK_SIZE);
    return finish_reading(&reading, opened, report);
}

struct error *report_file_skim(GBytes *file, size_t limit, struct report **report)
{
    SCOPED(reading) reading = reading_new(limit);
    reading.skips_trace = true;
    return finish_reading(&reading, open_bytes(&reading, file), report);
}

struct error *report_file_read(int descriptor, size_t limit, struct report **report)
{
    return report_file_stream(NULL, descriptor, limit, NULL, report);
}

struct error *report_file_parse(GBytes *file, size_t limit, struct report **report)
{
    return report_file_stream(file, -1, limit, NULL, report);
}

struct error *report_file_load(const char *path, size_t limit, struct report **report)
{
    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_from_errno("cannot open %s", path);
    return error_wrap(report_file_read(file, limit, report), "%s", path);
}
