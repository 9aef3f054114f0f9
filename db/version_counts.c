#include "db/version_counts.h"

#include "core/base/versions.h"
#include "db/shared_sql.h"
#include "db/statement.h"

enum {
    MOST_VERSIONS = 500
};

/* clang-format off */
SHAPE(version_count,
      FIELD(version_count, subject),
      FIELD(version_count, name),
      FIELD(version_count, version),
      FIELD(version_count, count));

SHAPE(version_counts, LIST_FIELD(version_counts, rows, version_count));
/* clang-format on */

static int compare_versions(const void *a, const void *b)
{
    const struct version_count *first = a;
    const struct version_count *second = b;
    int order = strcmp(first->subject, second->subject);
    if (order == 0)
        order = strcmp(first->name, second->name);
    return order ? order : version_compare(first->version, second->version);
}

struct error *db_version_counts(struct db *db, const char *bucket, struct version_counts *counts)
{
    TRY(sql_list(db,
                 "SELECT subject, name, nullif(version, '') AS version, sum(count) AS count"
                 " FROM bucket_versions WHERE count > 0 AND bucket IN " WITH_DUPLICATES("?1") //
                 " GROUP BY 1, 2, 3 ORDER BY 4 DESC LIMIT ?2",
                 VALUES(TEXT(bucket), INTEGER(MOST_VERSIONS)), &version_count_shape,
                 &counts->rows));

    if (counts->rows.count)
        qsort(counts->rows.items, counts->rows.count, sizeof *counts->rows.items, compare_versions);
    return NULL;
}
