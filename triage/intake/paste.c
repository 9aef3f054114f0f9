#include "triage/intake/paste.h"

#include <unistd.h>

#include "core/base/files.h"
#include "core/report/file.h"
#include "import/identity.h"

enum {
    MAGIC_SIZE = 4
};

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
    AUTO(report) report = NULL;
    TRY(report_file_parse(file, REPORT_UNPACKED_LIMIT, &report));
    report->trusted = false;
    return store(db, &(struct report_list){.items = &report, .count = 1}, imported);
}

/* The first bytes decide how many more may follow, and a pipe cannot give them twice. */
static struct error *read_start(int descriptor, GString *input)
{
    while (input->len < MAGIC_SIZE) {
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

struct error *paste_store_from(struct db *db, int descriptor, struct imported *imported)
{
    g_autoptr(GString) input = g_string_new(NULL);
    TRY(read_start(descriptor, input));

    bool is_report = report_file_has_magic(input->str, input->len);
    size_t limit = is_report ? REPORT_UNPACKED_LIMIT : IMPORT_SIZE_LIMIT;
    AUTO(error) error = input->len == MAGIC_SIZE ? read_rest(descriptor, limit, input) : NULL;
    if (error)
        return error->kind == ERROR_TOO_LARGE && !is_report ? import_too_large()
                                                            : g_steal_pointer(&error);

    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_steal_pointer(&input));
    return is_report ? store_report_file(db, bytes, imported) : paste_store(db, bytes, imported);
}
