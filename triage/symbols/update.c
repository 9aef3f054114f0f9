#include "triage/symbols/update.h"

#include "db/report_loading.h"
#include "db/unnamed_reports.h"
#include "stack/naming.h"

enum {
    MOST_OPEN_FILES = 64
};

/* Gives NULL for one that is damaged or gone, which must not hold up the others. */
static struct error *load_if_sound(struct db *db, const char *id, struct report **report)
{
    AUTO(error) error = db_load_report(db, id, report);
    return error && error->kind == ERROR_FAILED ? g_steal_pointer(&error) : NULL;
}

struct error *symbols_examine_reports(struct db *db)
{
    for (;;) {
        SCOPED(examined_reports) batch = {0};
        TRY(db_reports_to_examine(db, &batch));
        if (batch.rows.count == 0)
            return NULL;

        FOR_EACH (row, batch.rows) {
            AUTO(report) report = NULL;
            TRY(load_if_sound(db, row->id, &report));
            if (report)
                row->builds = report_unnamed_builds(report);
        }
        TRY(db_save_examined(db, &batch));
    }
}

struct update {
    struct db *db;
    symbols_logger *log;
    GHashTable *files; /* those that are open */
    int named;
};

/* Leaves `file` NULL for one that has fallen short, and has lost its place in the index. */
static struct error *open_file(struct update *update, const char *build_id,
                               const struct best_file *best, struct debug_file **file)
{
    g_autofree char *key = g_strjoin("\n", build_id, best->path, best->supplement, NULL);
    *file = g_hash_table_lookup(update->files, key);
    if (*file)
        return NULL;

    AUTO(debug_file) opened = NULL;
    AUTO(error) error = debug_file_open(best->path, build_id, best->supplement, &opened);
    if (error) {
        update->log("%s", error->message);
        return db_demote_debug_file(update->db, best->path, false);
    }
    if (debug_file_problem(opened))
        update->log("%s gives no lines: %s", best->path, debug_file_problem(opened));
    if (debug_file_problem(opened) && best->has_lines)
        return db_demote_debug_file(update->db, best->path, true);

    if (g_hash_table_size(update->files) == MOST_OPEN_FILES)
        g_hash_table_remove_all(update->files);
    *file = g_steal_pointer(&opened);
    g_hash_table_insert(update->files, g_steal_pointer(&key), *file);
    return NULL;
}

/* Leaves both where the build has no file. */
static struct error *open_best_file(struct update *update, const char *build_id,
                                    struct debug_file **file, int64_t *worth)
{
    while (!*file) {
        SCOPED(best_file) best = {0};
        TRY(db_best_debug_file(update->db, build_id, &best));
        if (!best.path)
            break;

        TRY(open_file(update, build_id, &best, file));
        *worth = *file ? best.worth : 0;
    }
    return NULL;
}

static void named_report_clear(struct named_report *report)
{
    g_free(report->tried.items);
}

static struct error *name_report(struct update *update, const char *id)
{
    g_autofree char *stamp = NULL;
    AUTO(report) unnamed = NULL;
    TRY(db_report_stamp(update->db, id, &stamp));
    TRY(load_if_sound(update->db, id, &unnamed));

    AUTO(report) named = unnamed ? report_copy(unnamed) : NULL;
    SCOPED(string_list) builds = named ? report_unnamed_builds(named) : (struct string_list){0};
    SCOPED(named_report) result = {.id = id, .stamp = stamp, .unnamed = unnamed};
    FOR_EACH (build_id, builds) {
        struct debug_file *file = NULL;
        int64_t worth = 0;
        TRY(open_best_file(update, *build_id, &file, &worth));
        if (file && report_name_build(named, *build_id, file))
            result.named = named;
        *list_add(&result.tried) = (struct tried_build){*build_id, worth};
    }

    bool is_saved = false;
    TRY(db_save_named(update->db, &result, &is_saved));
    update->named += is_saved;
    return NULL;
}

struct error *symbols_update(struct db *db, symbols_logger *log, int *named)
{
    SCOPED(symbol_sources) sources = {0};
    TRY(db_symbol_sources(db, &sources));
    *named = 0;
    if (sources.rows.count == 0)
        return NULL;

    SCOPED(string_list) ids = {0};
    FOR_EACH (source, sources.rows)
        TRY(symbol_source_scan(db, source, log));
    TRY(symbols_examine_reports(db));
    TRY(db_reports_to_name(db, &ids));

    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)debug_file_free);
    struct update update = {.db = db, .log = log, .files = files};
    FOR_EACH (id, ids)
        TRY(name_report(&update, *id));
    *named = update.named;
    return NULL;
}
