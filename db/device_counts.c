#include "db/device_counts.h"

#include "db/shared_sql.h"
#include "db/statement.h"

/* clang-format off */
#define COUNTS_WHERE(condition)                                                                    \
    "SELECT nullif(device, '') AS device, nullif(driver, '') AS driver,"                           \
    " nullif(driver_version, '') AS driver_version, sum(count) AS count FROM bucket_devices"       \
    " WHERE count > 0 AND " condition " GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT ?2"

SHAPE(device_count,
      FIELD(device_count, device),
      FIELD(device_count, driver),
      FIELD(device_count, driver_version),
      FIELD(device_count, count));

SHAPE(device_counts, LIST_FIELD(device_counts, rows, device_count));
/* clang-format on */

enum {
    MOST_DEVICES = 500
};

struct error *db_device_counts(struct db *db, const char *bucket, struct device_counts *counts)
{
    const char *sql =
        bucket ? COUNTS_WHERE("bucket IN " WITH_DUPLICATES("?1")) : COUNTS_WHERE("?1 IS NULL");
    return sql_list(db, sql, VALUES(TEXT(bucket), INTEGER(MOST_DEVICES)), &device_count_shape,
                    &counts->rows);
}
