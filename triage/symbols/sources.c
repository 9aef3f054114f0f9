#include "triage/symbols/sources.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/digest.h"
#include "core/base/files.h"
#include "core/base/paths.h"
#include "stack/debug_file.h"

enum {
    /* One that is needed again is fetched again. */
    FETCHED_FILE_SECONDS = 30 * 24 * 60 * 60
};

static char *stored_form(const char *given)
{
    if (!symbol_source_is_url(given))
        return g_canonicalize_filename(given, NULL);

    size_t length = strlen(given);
    while (given[length - 1] == '/')
        length--;
    return g_strndup(given, length);
}

struct error *symbol_source_add(struct db *db, const char *given)
{
    g_autofree char *source = stored_form(given);
    if (!symbol_source_is_url(given) && (!*given || access(source, R_OK) < 0))
        return error_new(ERROR_NOT_FOUND,
                         "cannot read '%s': %s; give a folder, or a debuginfod's URL", given,
                         g_strerror(*given ? errno : ENOENT));
    if (symbol_source_is_url(given) &&
        !g_regex_match_simple("^https?://[^\\s?#]+\\z", source, 0, 0))
        return error_new(ERROR_USAGE,
                         "%s is no URL of a debuginfod, like https://debug.example:8002", given);
    return db_add_symbol_source(db, source);
}

struct error *symbol_source_remove(struct db *db, const char *given)
{
    g_autofree char *source = stored_form(given);
    TRY(db_remove_symbol_source(db, source));

    g_autofree char *folder = symbol_source_folder(source);
    if (symbol_source_is_url(source))
        folder_remove(folder);
    return NULL;
}

char *symbol_source_folder(const char *source)
{
    if (!symbol_source_is_url(source))
        return g_strdup(source);

    g_autofree char *fetched = path_in_home("symbols");
    g_autofree char *name = id_from_text(source);
    return g_build_filename(fetched, name, NULL);
}

struct error *symbol_source_note(struct db *db, const struct symbol_source *source,
                                 const struct error *problem, symbols_logger *log)
{
    const char *message = problem ? problem->message : NULL;
    if (g_strcmp0(message, source->problem) == 0)
        return NULL;

    if (message && !source->problem)
        log("debug files of %s: %s", source->source, message);
    return db_set_source_problem(db, source->source, message);
}

/* ---- Scanning */

struct scan {
    bool is_fetched;
    GHashTable *unseen; /* stamps, by path */
    struct indexed_files changed;
    struct error *problem; /* the first */
};

static void scan_clear(struct scan *scan)
{
    g_hash_table_unref(scan->unseen);
    indexed_files_clear(&scan->changed);
    error_free(scan->problem);
}

static void note_unreadable(struct scan *scan, const char *path, int reason)
{
    if (!scan->problem)
        scan->problem = error_new(ERROR_FAILED, "cannot read %s: %s", path, g_strerror(reason));
}

static void scan_file(struct scan *scan, const char *path, const struct stat *status)
{
    if (scan->is_fetched && status->st_mtime < time(NULL) - FETCHED_FILE_SECONDS) {
        unlink(path);
        return;
    }
    if (scan->is_fetched && !build_id_is_valid(path_last_name(path)))
        return;

    g_autofree char *stamp = g_strdup_printf("%ju %ld.%ld", (uintmax_t)status->st_ino,
                                             status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
    if (g_strcmp0(g_hash_table_lookup(scan->unseen, path), stamp) == 0) {
        g_hash_table_remove(scan->unseen, path);
    } else if (access(path, R_OK) < 0) {
        note_unreadable(scan, path, errno);
    } else {
        struct debug_facts facts = debug_facts_read(path);
        *list_add(&scan->changed.rows) =
            (struct indexed_file){g_strdup(path), g_steal_pointer(&stamp), status->st_size,
                                  facts.build_id, facts.has_lines,         facts.supplement};
    }
}

/* Links are followed, as a .build-id tree is made of them. fts leaves out those that circle. */
static void scan_folder(struct scan *scan, char *folder)
{
    FTS *tree = fts_open((char *[]){folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_F)
            scan_file(scan, entry->fts_path, entry->fts_statp);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS)
            note_unreadable(scan, entry->fts_path, entry->fts_errno);
    }
    if (tree)
        fts_close(tree);
}

struct error *symbol_source_scan(struct db *db, const struct symbol_source *source,
                                 symbols_logger *log)
{
    SCOPED(scan) scan = {
        .is_fetched = symbol_source_is_url(source->source),
        .unseen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    TRY(db_file_stamps(db, source->source, scan.unseen));

    g_autofree char *folder = symbol_source_folder(source->source);
    scan_folder(&scan, folder);
    TRY(db_index_files(db, source->source, &scan.changed, scan.unseen));
    return scan.is_fetched ? NULL : symbol_source_note(db, source, scan.problem, log);
}
