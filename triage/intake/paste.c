#include "triage/intake/paste.h"

#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/base/files.h"
#include "core/report/file.h"
#include "import/core_input.h"
#include "import/identity.h"
#include "triage/intake/core_report.h"

/* clang-format off */
SHAPE(imported_report,
      FIELD(imported_report, id),
      FIELD(imported_report, bucket),
      FIELD(imported_report, title),
      FIELD(imported_report, is_new));

SHAPE(imported, LIST_FIELD(imported, reports, imported_report));
/* clang-format on */

struct storing {
    const struct report_list *reports;
    struct imported imported;
};

/* The same backtrace after other messages is another report, or those would be lost. */
static struct error *settle_id(struct db *db, struct report *report)
{
    while (report->origin == ORIGIN_PASTED) {
        AUTO(report) stored = NULL;
        AUTO(error) error = db_load_report(db, report->id, &stored);
        if (error)
            return error->kind == ERROR_NOT_FOUND ? NULL : g_steal_pointer(&error);
        if (!pasted_tell_apart(stored, report))
            break;
    }
    return NULL;
}

static struct error *store_each(struct db *db, void *context)
{
    struct storing *storing = context;
    FOR_EACH (report, *storing->reports) {
        bool is_new = false;
        SCOPED(report_row) row = {0};
        TRY(settle_id(db, *report));
        TRY(db_add_report(db, *report, &is_new));
        TRY(db_report_row(db, (*report)->id, &row));

        *list_add(&storing->imported.reports) = (struct imported_report){
            .id = g_steal_pointer(&row.id),
            .bucket = g_steal_pointer(&row.bucket),
            .title = g_steal_pointer(&row.title),
            .is_new = is_new,
        };
    }
    return NULL;
}

static struct error *store(struct db *db, const struct report_list *reports,
                           struct imported *imported)
{
    struct storing storing = {.reports = reports};
    struct error *error = db_transact(db, store_each, &storing);

    SCOPED(imported) stored = storing.imported;
    TRY(error);
    FOR_EACH (report, stored.reports)
        *list_add(&imported->reports) = TAKE(*report);
    return NULL;
}

struct error *paste_store(struct db *db, GBytes *text, struct imported *imported)
{
    SCOPED(report_list) reports = {0};
    TRY(import_text(text, &reports));
    return store(db, &reports, imported);
}

static struct error *store_report_file(struct db *db, GBytes *file, struct imported *imported)
{
    size_t whole =
        ZSTD_findFrameCompressedSize(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    if (ZSTD_getErrorCode(whole) == ZSTD_error_srcSize_wrong)
        return error_new(
            ERROR_INVALID,
            "the report is damaged: it is cut short after %zu bytes; get the file again",
            g_bytes_get_size(file));

    AUTO(report) report = NULL;
    TRY(report_file_parse(file, REPORT_UNPACKED_LIMIT, &report));
    report->trusted = false;
    return store(db, &(struct report_list){.items = &report, .count = 1}, imported);
}

/* The first bytes decide how many more may follow, and a pipe cannot give them twice. */
static struct error *read_start(int descriptor, GString *input)
{
    while (input->len < INPUT_MAGIC_SIZE) {
        char byte = 0;
        ssize_t got = TEMP_FAILURE_RETRY(read(descriptor, &byte, 1));
        if (got < 0)
            return error_from_errno("cannot read");
        if (got == 0)
            break;
        g_string_append_c(input, byte);
    }
    return NULL;
}

static struct error *read_rest(int descriptor, size_t limit, GString *input)
{
    g_autoptr(GBytes) rest = NULL;
    TRY(descriptor_read_all(descriptor, limit, &rest));
    g_string_append_len(input, g_bytes_get_data(rest, NULL), (gssize)g_bytes_get_size(rest));
    return NULL;
}

/* A report file after `zstd -d`. */
static struct error *store_unpacked(struct db *db, const GString *archive,
                                    struct imported *imported)
{
    size_t room = ZSTD_compressBound(archive->len);
    char *packed = g_malloc(room);
    g_autoptr(GBytes) file =
        g_bytes_new_take(packed, ZSTD_compress(packed, room, archive->str, archive->len, 1));
    return store_report_file(db, file, imported);
}

static bool is_tar_archive(const GString *input)
{
    enum {
        MAGIC_OFFSET = 257
    };
    return input->len > MAGIC_OFFSET && memchr(input->str, '\0', MAGIC_OFFSET) &&
           g_str_has_prefix(input->str + MAGIC_OFFSET, "ustar");
}

/* `input` has the bytes that were read already. */
static struct error *store_rest(struct db *db, int descriptor, GString *input,
                                struct imported *imported)
{
    bool is_report = report_file_has_magic(input->str, input->len);
    size_t limit = is_report ? REPORT_UNPACKED_LIMIT : IMPORT_SIZE_LIMIT;
    AUTO(error) error = input->len == INPUT_MAGIC_SIZE ? read_rest(descriptor, limit, input) : NULL;
    if (error)
        return error->kind == ERROR_TOO_LARGE && !is_report ? import_too_large()
                                                            : g_steal_pointer(&error);

    if (input->len == 0)
        return error_new(ERROR_INVALID, "it is empty");
    if (g_str_has_prefix(input->str, "{\"format\":"))
        return error_new(ERROR_INVALID,
                         "this is one part of an unpacked report; import the .crash file itself");
    if (!is_report && input_may_be_core(input))
        return error_new(ERROR_INVALID,
                         "it is compressed, and no core file; unpack it first, as with gunzip");
    if (!is_report && is_tar_archive(input))
        return store_unpacked(db, input, imported);

    g_autoptr(GBytes) bytes = g_bytes_new_static(input->str, input->len);
    return is_report ? store_report_file(db, bytes, imported) : paste_store(db, bytes, imported);
}

static struct error *store_core(struct db *db, int descriptor, const char *executable,
                                struct imported *imported)
{
    AUTO(report) report = NULL;
    TRY(report_from_core(descriptor, executable, &report));
    return store(db, &(struct report_list){.items = &report, .count = 1}, imported);
}

struct error *paste_store_from(struct db *db, int descriptor, const char *executable,
                               struct imported *imported)
{
    g_autoptr(GString) input = g_string_new(NULL);
    AUTO_FD plain = -1;
    bool is_core = false;
    TRY(read_start(descriptor, input));
    if (input_may_be_core(input))
        TRY(core_input_open(descriptor, input, &plain, &is_core));

    if (is_core)
        return store_core(db, plain, executable, imported);
    if (executable)
        return error_new(ERROR_INVALID, "this is no core file, so --executable does not apply");

    if (plain >= 0)
        TRY(read_start(plain, g_string_truncate(input, 0)));
    return store_rest(db, plain >= 0 ? plain : descriptor, input, imported);
}
