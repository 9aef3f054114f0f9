/*
 * What clients send. A report file is first staged, on any thread and without a connection: it is
 * checked and compressed for storage in little memory. The write lock is then held only to copy.
 */
#pragma once

#include "core/report/crash_summary.h"
#include "db/db.h"

struct staged_report;

/* Reads `file`, or the descriptor where that is NULL. `limit` bounds the unpacked size. */
MUST_CHECK struct error *report_stage(GBytes *file, int descriptor, size_t limit,
                                      struct staged_report **staged);

/*
 * Several times quicker, for a small file, which is then stored as it is and shares no blob with
 * others. It gives ERROR_TOO_LARGE for any other.
 */
MUST_CHECK struct error *report_stage_as_sent(GBytes *file, size_t limit,
                                              struct staged_report **staged);

void staged_report_free(struct staged_report *staged);
DEFINE_AUTO(staged_report)

/*
 * Parsing the trace costs more than all else together, so staging leaves it out. It is worth doing
 * for a report that is to stand for its bucket; any other is checked if it is ever loaded. So is a
 * trace longer than REPORT_PIECE_SIZE.
 */
MUST_CHECK struct error *db_would_be_best(struct db *db, const struct staged_report *staged,
                                          bool *would_be);
MUST_CHECK struct error *staged_report_check_trace(const struct staged_report *staged);

/* The rest belongs in a transaction, and fills a zeroed receipt. */

/* Stores it as untrusted. One whose id is stored already adds nothing. */
MUST_CHECK struct error *db_submit_report(struct db *db, struct staged_report *staged,
                                          struct receipt *receipt, bool *is_new);

/*
 * Counts the crash, once, unless its report is wanted: because the bucket has fewer than `samples`,
 * because it would have more to show than they do, because it would reopen the bucket, or because
 * it may be another bug and no report of its instruction shows as much.
 */
MUST_CHECK struct error *db_submit_summary(struct db *db, const struct crash_summary *summary,
                                           int samples, struct receipt *receipt);
