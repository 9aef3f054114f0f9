/* Pieces of SQL that several files of this folder use. */
#pragma once

/* clang-format off */

/* Names come from strangers, and stand in every list. */
#define CUT(value) "substr(" value ", 1, 100)"

/* WORTH_DIAGNOSED, spelt as in its index, which spares reading all reports of a bucket. */
#define IS_DIAGNOSED "worth & 1"

/* Whether an id starts with ?1. It is a range, so that the column's index serves. */
#define ID_STARTS(column) "(" column " >= lower(?1) AND " column " < lower(?1) || '~')"

/* The buckets whose ids start with ?1, or that took in one whose id did. */
#define BUCKETS_STARTING                                                                           \
    "SELECT id FROM buckets WHERE " ID_STARTS("id")                                                \
    " UNION SELECT bucket FROM merged_buckets WHERE " ID_STARTS("id")

/* The buckets whose crashes count in this one. */
#define WITH_DUPLICATES(bucket)                                                                    \
    "(SELECT " bucket " UNION ALL SELECT id FROM buckets AS copy WHERE duplicate_of = " bucket ")"

/* `wanted` may be a name, a name with its version, or NULL for any. */
#define IS_RELEASE(wanted, name, version)                                                          \
    "(" wanted " IS NULL"                                                                          \
    " OR " wanted " COLLATE NOCASE IN (" name ", " name " || ' ' || " version "))"

/* For a row that has the columns device, driver and driver_version. NULL stands for any. */
#define RAN_ON(device, driver)                                                                     \
    "(" device " IS NULL OR device = " device " COLLATE NOCASE)"                                   \
    " AND " IS_RELEASE(driver, "driver", "driver_version")

/* clang-format on */
