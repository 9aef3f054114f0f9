/* The findings of stored reports. A save replaces the earlier one of its kind. */
#pragma once

#include "core/report/findings.h"
#include "db/db.h"

#define EARLIER_VERSION_MARK "@"

/* Replaces the row of that device alone. One of another version stays, as that of "pocl@3.1". */
MUST_CHECK struct error *db_save_replay(struct db *db, const char *id, const struct replay *replay);
MUST_CHECK struct error *db_save_diagnosis(struct db *db, const char *id,
                                           const struct diagnosis *diagnosis);

/* Does nothing where the stored one is better. The checks of a replaced one go with it. */
MUST_CHECK struct error *db_save_reproducer(struct db *db, const char *id,
                                            const struct trace *reproducer,
                                            const struct reduction *reduction);

/* Likewise, but a stored one that is `outdated`, which may be NULL, gives way however good. */
MUST_CHECK struct error *db_save_reproducer_over(struct db *db, const char *id,
                                                 const struct trace *reproducer,
                                                 const struct reduction *reduction,
                                                 const struct trace *outdated);

/*
 * Replaces the check of that format alone. Does nothing unless `reproducer`, which was exported, is
 * still the stored one; NULL stands for none.
 */
MUST_CHECK struct error *db_save_export_check(struct db *db, const char *id,
                                              const struct export_check *check,
                                              const struct trace *reproducer);

/* Saves, all or nothing, each part that the findings have. */
MUST_CHECK struct error *db_save_findings(struct db *db, const char *id,
                                          const struct findings *findings);

MUST_CHECK struct error *db_load_findings(struct db *db, const char *id, struct findings *findings);

/* For a reader: as above, but a report with no calls takes those of its bucket's best triaged one.
 */
MUST_CHECK struct error *db_load_known_findings(struct db *db, const struct report *report,
                                                struct findings *findings);

/* The other buckets that have a reproducer like this report's. */
MUST_CHECK struct error *db_likely_duplicates(struct db *db, const char *id,
                                              struct string_list *buckets);

/* Brings a stored diagnosis up to date with rewordings.h. Belongs in a transaction. */
MUST_CHECK struct error *db_reword_diagnosis(struct db *db, const char *id);
