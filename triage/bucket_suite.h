/* Makes a regression suite of stored buckets. */
#pragma once

#include "db/bucket_search.h"
#include "export/suite/suite.h"

/*
 * The buckets that match the query and, unless there are none, one of `names`, each of which is
 * a bucket's or a report's id. Fails where that leaves none.
 */
MUST_CHECK struct error *bucket_suite_choose(struct db *db, const struct bucket_query *query,
                                             char *const *names, struct bucket_summaries *buckets);

struct suite_options {
    bool checks;   /* each program is first built and run, as for any export */
    bool is_whole; /* a program is the whole trace, even where there is a reproducer */
};

MUST_CHECK struct error *bucket_suite_add(struct db *db, const struct bucket_summary *bucket,
                                          struct suite_options options, struct suite *suite);
