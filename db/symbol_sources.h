/* Where the maker keeps debug files, and an index of the files that were found there. */
#pragma once

#include "core/base/shape.h"
#include "db/db.h"

struct symbol_source {
    char *source;   /* an absolute path, or a debuginfod's URL */
    int64_t builds; /* that it has given a debug file for */
    char *problem;  /* at the last look, or NULL */
};
DECLARE_SHAPE(symbol_source)

struct symbol_sources {
    LIST_OF(struct symbol_source) rows;
};
DECLARE_SHAPE(symbol_sources)

static inline bool symbol_source_is_url(const char *source)
{
    return strstr(source, "://") && source[0] != '/';
}

/* In the order in which they were added. */
MUST_CHECK struct error *db_symbol_sources(struct db *db, struct symbol_sources *sources);
MUST_CHECK struct error *db_add_symbol_source(struct db *db, const char *source);
MUST_CHECK struct error *db_remove_symbol_source(struct db *db, const char *source);

/* NULL says that it works. */
MUST_CHECK struct error *db_set_source_problem(struct db *db, const char *source,
                                               const char *problem);

/* ---- The index */

struct indexed_file {
    char *path;
    char *stamp; /* changes with the file */
    int64_t size;
    char *build_id; /* NULL for a file that is of no use */
    bool has_lines;
    char *supplement; /* the build id of a file that its lines need, or NULL */
};
DECLARE_SHAPE(indexed_file)

struct indexed_files {
    LIST_OF(struct indexed_file) rows;
};
DECLARE_SHAPE(indexed_files)

/* Fills a table, which frees its strings, from each path of a source to its stamp. */
MUST_CHECK struct error *db_file_stamps(struct db *db, const char *source, GHashTable *stamps);

/* Enters the files that are new or changed, and forgets the paths that are keys of `gone`. */
MUST_CHECK struct error *db_index_files(struct db *db, const char *source,
                                        const struct indexed_files *changed, GHashTable *gone);

/* The file that tells most about a build. */
struct best_file {
    char *path;       /* NULL where there is none */
    char *supplement; /* a path, or NULL */
    int64_t worth;
    bool has_lines; /* and its supplement, if it needs one */
};
DECLARE_SHAPE(best_file)

MUST_CHECK struct error *db_best_debug_file(struct db *db, const char *build_id,
                                            struct best_file *best);

/* For a file that holds less than it seemed to. That stands until it changes. */
MUST_CHECK struct error *db_demote_debug_file(struct db *db, const char *path, bool has_names);

/* For SQL in this folder: a row of debug_files is worth more with lines, and then by its size. */
#define WORTH_OF_LINES "(1 << 48)"
#define FILE_WORTH                                                                                 \
    "(size + " WORTH_OF_LINES " * (has_lines AND (supplement IS NULL OR EXISTS"                    \
    " (SELECT 1 FROM debug_files AS other WHERE other.build_id = debug_files.supplement))))"

/* ---- Asking a debuginfod */

/*
 * The builds that reports lack lines of, and that no file has. With `only_due`, one that was missed
 * waits a quarter of the time since its first miss, and ten minutes at most. The most urgent
 * comes last.
 */
MUST_CHECK struct error *db_builds_to_fetch(struct db *db, bool only_due,
                                            struct string_list *builds);
MUST_CHECK struct error *db_note_asked_builds(struct db *db, const struct string_list *builds);
