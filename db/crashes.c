#include "db/crashes.h"

#include "db/shared_sql.h"
#include "db/statement.h"

/* clang-format off */
#define COLUMNS "bucket, time, application, application_version, device, driver, driver_version"

#define FIND_CRASHES                                                                               \
    "SELECT id, " COLUMNS ", 1 AS stored FROM reports WHERE " ID_STARTS("id")                      \
    " UNION ALL SELECT report, " COLUMNS ", 0 FROM counted"                                        \
    " WHERE " ID_STARTS("report") " AND bucket IS NOT NULL"                                        \
    " ORDER BY time DESC LIMIT ?2"

SHAPE(crash_row,
      FIELD(crash_row, id),
      FIELD(crash_row, bucket),
      FIELD(crash_row, time),
      FIELD(crash_row, application),
      FIELD(crash_row, application_version),
      FIELD(crash_row, device),
      FIELD(crash_row, driver),
      FIELD(crash_row, driver_version),
      FIELD(crash_row, stored));

SHAPE(crash_rows, LIST_FIELD(crash_rows, rows, crash_row));
/* clang-format on */

enum {
    SHORTEST_START = 4,
    MOST_CRASHES = 20,
};

struct error *db_find_crashes(struct db *db, const char *start, struct crash_rows *found)
{
    if (strlen(start) < SHORTEST_START)
        return NULL;
    return sql_list(db, FIND_CRASHES, VALUES(TEXT(start), INTEGER(MOST_CRASHES)), &crash_row_shape,
                    &found->rows);
}

struct error *ambiguous_id(const char *start)
{
    return error_new(ERROR_NOT_FOUND, "more than one id starts with '%s'; give more of it", start);
}
