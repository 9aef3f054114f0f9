/* SQL statements, for the files of this folder. Values reach SQL only by binding. */
#pragma once

#include <sqlite3.h>

#include "core/base/error.h"
#include "core/base/shape.h"

struct db;

enum {
    SQL_NO_LIMIT = -1 /* as the value of a LIMIT */
};

struct sql_value {
    enum {
        SQL_END,
        SQL_INTEGER,
        SQL_TEXT,
        SQL_BLOB
    } type;
    int64_t integer;
    const char *text; /* NULL binds SQL's NULL */
    GBytes *blob;     /* likewise */
};

/* clang-format off */
#define INTEGER(number) {.type = SQL_INTEGER, .integer = (int64_t)(number)}
#define TEXT(string) {.type = SQL_TEXT, .text = (string)}
#define BLOB(bytes) {.type = SQL_BLOB, .blob = (bytes)}

/* The values for ?1, ?2 and so on. NULL stands for none. */
#define VALUES(...) ((const struct sql_value[]){__VA_ARGS__, {.type = SQL_END}})
/* clang-format on */

/* `sql` is a string constant: statements are prepared once and found again by its address. */
typedef struct error *row_reader(sqlite3_stmt *row, void *context);
MUST_CHECK struct error *sql_query(struct db *db, const char *sql, const struct sql_value *values,
                                   row_reader *read, void *context);
MUST_CHECK struct error *sql_run(struct db *db, const char *sql, const struct sql_value *values);

/* The first column of the last row. With no row the output is left as it was. */
MUST_CHECK struct error *sql_integer(struct db *db, const char *sql, const struct sql_value *values,
                                     int64_t *integer);
MUST_CHECK struct error *sql_text(struct db *db, const char *sql, const struct sql_value *values,
                                  char **text);

/* Whether there is a row, and its first column is true. */
MUST_CHECK struct error *sql_bool(struct db *db, const char *sql, const struct sql_value *values,
                                  bool *answer);

/* Appends the first column of every row. */
MUST_CHECK struct error *sql_texts(struct db *db, const char *sql, const struct sql_value *values,
                                   struct string_list *texts);

/* Appends one item a row to a LIST_OF(shape), filling the fields that are named like columns. */
MUST_CHECK struct error *sql_list(struct db *db, const char *sql, const struct sql_value *values,
                                  const struct shape *shape, void *list);

/* Several statements with no values. */
MUST_CHECK struct error *sql_script(struct db *db, const char *script);

/* How many rows the last statement changed. */
int sql_changes(struct db *db);
int64_t sql_last_rowid(struct db *db);
