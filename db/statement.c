#include "db/statement.h"

#include "db/connection.h"

static int bind_blob(sqlite3_stmt *statement, int position, GBytes *blob)
{
    if (!blob)
        return sqlite3_bind_null(statement, position);

    size_t size;
    const void *data = g_bytes_get_data(blob, &size);
    return sqlite3_bind_blob64(statement, position, size ? data : "", size, SQLITE_STATIC);
}

static int bind_value(sqlite3_stmt *statement, int position, const struct sql_value *value)
{
    if (value->type == SQL_INTEGER)
        return sqlite3_bind_int64(statement, position, value->integer);
    if (value->type == SQL_TEXT)
        return sqlite3_bind_text(statement, position, value->text, -1, SQLITE_STATIC);
    return bind_blob(statement, position, value->blob);
}

static struct error *step_through(struct db *db, sqlite3_stmt *statement,
                                  const struct sql_value *values, row_reader *read, void *context)
{
    for (int i = 0; values && values[i].type != SQL_END; i++) {
        if (bind_value(statement, i + 1, &values[i]) != SQLITE_OK)
            return db_error(db);
    }

    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        if (read)
            TRY(read(statement, context));
    }
    return status == SQLITE_DONE ? NULL : db_error(db);
}

struct error *sql_query(struct db *db, const char *sql, const struct sql_value *values,
                        row_reader *read, void *context)
{
    /* It leaves the cache while it runs, so that a reader may run the same SQL. */
    sqlite3_stmt *statement = NULL;
    if (!g_hash_table_steal_extended(db->statements, sql, NULL, (void **)&statement) &&
        sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL) != SQLITE_OK)
        return db_error(db);

    struct error *error = step_through(db, statement, values, read, context);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    g_hash_table_replace(db->statements, (char *)sql, statement);
    return error;
}

struct error *sql_run(struct db *db, const char *sql, const struct sql_value *values)
{
    return sql_query(db, sql, values, NULL, NULL);
}

static char *column_text(sqlite3_stmt *row, int column)
{
    return g_strdup((const char *)sqlite3_column_text(row, column));
}

static struct error *read_integer(sqlite3_stmt *row, void *integer)
{
    *(int64_t *)integer = sqlite3_column_int64(row, 0);
    return NULL;
}

static struct error *read_text(sqlite3_stmt *row, void *text)
{
    g_free(*(char **)text);
    *(char **)text = column_text(row, 0);
    return NULL;
}

struct error *sql_integer(struct db *db, const char *sql, const struct sql_value *values,
                          int64_t *integer)
{
    return sql_query(db, sql, values, read_integer, integer);
}

struct error *sql_bool(struct db *db, const char *sql, const struct sql_value *values, bool *answer)
{
    int64_t integer = 0;
    TRY(sql_integer(db, sql, values, &integer));
    *answer = integer != 0;
    return NULL;
}

struct error *sql_text(struct db *db, const char *sql, const struct sql_value *values, char **text)
{
    return sql_query(db, sql, values, read_text, text);
}

static struct error *add_text(sqlite3_stmt *row, void *texts)
{
    *list_add((struct string_list *)texts) = column_text(row, 0);
    return NULL;
}

struct error *sql_texts(struct db *db, const char *sql, const struct sql_value *values,
                        struct string_list *texts)
{
    return sql_query(db, sql, values, add_text, texts);
}

static void read_field(sqlite3_stmt *row, int column, const struct field *field, void *member)
{
    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)member = sqlite3_column_int(row, column) != 0;
        break;
    case FIELD_INT:
    case FIELD_U32:
        *(int *)member = sqlite3_column_int(row, column);
        break;
    case FIELD_I64:
    case FIELD_U64:
        *(int64_t *)member = sqlite3_column_int64(row, column);
        break;
    case FIELD_STRING:
        *(char **)member = column_text(row, column);
        break;
    case FIELD_ENUM: {
        int index = name_index(field->names, (const char *)sqlite3_column_text(row, column));
        *(int *)member = MAX(index, 0);
        break;
    }
    default:
        g_error("the field %s cannot be read from a column", field->name);
    }
}

struct list_reading {
    const struct shape *shape;
    void *list;
};

static struct error *read_item(sqlite3_stmt *row, void *context)
{
    struct list_reading *reading = context;
    char *item = list_grow(reading->list, reading->shape->size);

    for (int column = 0; column < sqlite3_column_count(row); column++) {
        for (const struct field *field = reading->shape->fields; field->name; field++) {
            if (strcmp(field->name, sqlite3_column_name(row, column)) == 0)
                read_field(row, column, field, item + field->offset);
        }
    }
    return NULL;
}

struct error *sql_list(struct db *db, const char *sql, const struct sql_value *values,
                       const struct shape *shape, void *list)
{
    struct list_reading reading = {shape, list};
    return sql_query(db, sql, values, read_item, &reading);
}

struct error *sql_script(struct db *db, const char *script)
{
    if (sqlite3_exec(db->sqlite, script, NULL, NULL, NULL) != SQLITE_OK)
        return db_error(db);
    return NULL;
}

int sql_changes(struct db *db)
{
    return sqlite3_changes(db->sqlite);
}

int64_t sql_last_rowid(struct db *db)
{
    return sqlite3_last_insert_rowid(db->sqlite);
}
