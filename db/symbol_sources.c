#include "db/symbol_sources.h"

#include "db/statement.h"

enum {
    SHORTEST_PAUSE_SECONDS = 2,
    LONGEST_PAUSE_SECONDS = 600,
};

/* clang-format off */
SHAPE(symbol_source,
      FIELD(symbol_source, source),
      FIELD(symbol_source, builds),
      FIELD(symbol_source, problem));

SHAPE(symbol_sources, LIST_FIELD(symbol_sources, rows, symbol_source));

SHAPE(indexed_file,
      FIELD(indexed_file, path),
      FIELD(indexed_file, stamp),
      FIELD(indexed_file, size),
      FIELD(indexed_file, build_id),
      FIELD(indexed_file, has_lines),
      FIELD(indexed_file, supplement));

SHAPE(indexed_files, LIST_FIELD(indexed_files, rows, indexed_file));

SHAPE(best_file,
      FIELD(best_file, path),
      FIELD(best_file, supplement),
      FIELD(best_file, worth),
      FIELD(best_file, has_lines));
/* clang-format on */

struct error *db_symbol_sources(struct db *db, struct symbol_sources *sources)
{
    return sql_list(db,
                    "SELECT source, problem, (SELECT count(DISTINCT build_id) FROM debug_files"
                    " WHERE source = symbol_sources.source) AS builds"
                    " FROM symbol_sources ORDER BY rowid",
                    NULL, &symbol_source_shape, &sources->rows);
}

struct error *db_add_symbol_source(struct db *db, const char *source)
{
    return sql_run(db, "INSERT OR IGNORE INTO symbol_sources (source) VALUES (?1)",
                   VALUES(TEXT(source)));
}

struct error *db_remove_symbol_source(struct db *db, const char *source)
{
    TRY(sql_run(db, "DELETE FROM symbol_sources WHERE source = ?1", VALUES(TEXT(source))));
    if (sql_changes(db) == 0)
        return error_new(ERROR_NOT_FOUND, "%s was not added; `crashtool symbols` lists what was",
                         source);
    return NULL;
}

struct error *db_set_source_problem(struct db *db, const char *source, const char *problem)
{
    return sql_run(db, "UPDATE symbol_sources SET problem = ?2 WHERE source = ?1",
                   VALUES(TEXT(source), TEXT(problem)));
}

/* ---- The index */

static struct error *read_stamp(sqlite3_stmt *row, void *stamps)
{
    g_hash_table_insert(stamps, g_strdup((const char *)sqlite3_column_text(row, 0)),
                        g_strdup((const char *)sqlite3_column_text(row, 1)));
    return NULL;
}

struct error *db_file_stamps(struct db *db, const char *source, GHashTable *stamps)
{
    return sql_query(db, "SELECT path, stamp FROM debug_files WHERE source = ?1",
                     VALUES(TEXT(source)), read_stamp, stamps);
}

struct indexing {
    const char *source;
    const struct indexed_files *changed;
    GHashTable *gone;
};

static struct error *index_files(struct db *db, void *context)
{
    const struct indexing *indexing = context;
    g_autofree const char **gone =
        (const char **)g_hash_table_get_keys_as_array(indexing->gone, NULL);
    for (const char **path = gone; *path; path++)
        TRY(sql_run(db, "DELETE FROM debug_files WHERE source = ?1 AND path = ?2",
                    VALUES(TEXT(indexing->source), TEXT(*path))));

    FOR_EACH (file, indexing->changed->rows)
        TRY(sql_run(db,
                    "REPLACE INTO debug_files SELECT source, ?2, ?3, ?4, ?5, ?6, ?7"
                    " FROM symbol_sources WHERE source = ?1",
                    VALUES(TEXT(indexing->source), TEXT(file->path), TEXT(file->stamp),
                           INTEGER(file->size), TEXT(file->build_id), INTEGER(file->has_lines),
                           TEXT(file->supplement))));
    return NULL;
}

struct error *db_index_files(struct db *db, const char *source, const struct indexed_files *changed,
                             GHashTable *gone)
{
    if (changed->rows.count == 0 && g_hash_table_size(gone) == 0)
        return NULL;
    return db_transact(db, index_files, &(struct indexing){source, changed, gone});
}

struct error *db_best_debug_file(struct db *db, const char *build_id, struct best_file *best)
{
    LIST_OF(struct best_file) found = {0};
    TRY(sql_list(db,
                 "SELECT path, " FILE_WORTH " AS worth, " FILE_WORTH " >= " WORTH_OF_LINES
                 " AS has_lines,"
                 " (SELECT path FROM debug_files AS other"
                 " WHERE other.build_id = debug_files.supplement) AS supplement"
                 " FROM debug_files WHERE build_id = ?1 ORDER BY worth DESC LIMIT 1",
                 VALUES(TEXT(build_id)), &best_file_shape, &found));
    *best = found.count ? found.items[0] : (struct best_file){0};
    g_free(found.items);
    return NULL;
}

struct error *db_demote_debug_file(struct db *db, const char *path, bool has_names)
{
    return sql_run(
        db,
        "UPDATE debug_files SET has_lines = 0, build_id = iif(?2, build_id, NULL) WHERE path = ?1",
        VALUES(TEXT(path), INTEGER(has_names)));
}

/* ---- Asking a debuginfod */

struct error *db_builds_to_fetch(struct db *db, bool only_due, struct string_list *builds)
{
    return sql_texts(
        db,
        "WITH lacking AS (SELECT DISTINCT build_id FROM unnamed_builds"
        "                 WHERE tried < " WORTH_OF_LINES ")"
        " SELECT build_id FROM (SELECT build_id FROM lacking UNION"
        "   SELECT supplement FROM debug_files JOIN lacking USING (build_id)"
        "   WHERE supplement NOT NULL) AS wanted LEFT JOIN missed_builds USING (build_id)"
        " WHERE NOT EXISTS (SELECT 1 FROM debug_files WHERE build_id = wanted.build_id AND "
        "has_lines)"
        " AND (NOT ?1 OR last_asked IS NULL OR"
        "      unixepoch() >= last_asked + max(?2, min(?3, (last_asked - first_asked) / 4)))"
        " ORDER BY last_asked DESC",
        VALUES(INTEGER(only_due), INTEGER(SHORTEST_PAUSE_SECONDS), INTEGER(LONGEST_PAUSE_SECONDS)),
        builds);
}

static struct error *note_asked_builds(struct db *db, void *context)
{
    const struct string_list *builds = context;
    FOR_EACH (build_id, *builds)
        TRY(sql_run(db,
                    "INSERT INTO missed_builds VALUES (?1, unixepoch(), unixepoch())"
                    " ON CONFLICT DO UPDATE SET last_asked = unixepoch()",
                    VALUES(TEXT(*build_id))));
    return sql_run(db, "DELETE FROM missed_builds WHERE last_asked < unixepoch('now', '-1 day')",
                   NULL);
}

struct error *db_note_asked_builds(struct db *db, const struct string_list *builds)
{
    return builds->count ? db_transact(db, note_asked_builds, (void *)builds) : NULL;
}
