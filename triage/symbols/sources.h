/* The folders and debuginfod servers that a home takes debug files from. */
#pragma once

#include "db/symbol_sources.h"

/* Is told what an operator would want in a log. */
typedef void symbols_logger(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* `given` is a folder, a file or a URL, as a user writes it. */
MUST_CHECK struct error *symbol_source_add(struct db *db, const char *given);
MUST_CHECK struct error *symbol_source_remove(struct db *db, const char *given);

/* Where its files lie: for a URL, those fetched so far. The caller frees it. */
char *symbol_source_folder(const char *source);

/* Keeps the source's problem, which may be NULL, and tells of one that is new. */
MUST_CHECK struct error *symbol_source_note(struct db *db, const struct symbol_source *source,
                                            const struct error *problem, symbols_logger *log);

/* Brings the index of its files up to date. Only those that have changed are opened. */
MUST_CHECK struct error *symbol_source_scan(struct db *db, const struct symbol_source *source,
                                            symbols_logger *log);
