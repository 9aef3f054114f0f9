#include "db/job_replays.h"

#include "db/statement.h"

struct error *db_credit_replay(struct db *db, const char *report, const char *device)
{
    return sql_run(
        db,
        "INSERT OR REPLACE INTO job_replays"
        " SELECT jobs.id, ?2, driver, version, outcome, hits, runs, detail"
        " FROM jobs JOIN replays USING (report) WHERE report = ?1 AND replays.device = ?2"
        " AND +state = 'running' AND kind IN ('replay', 'retest')"
        " AND ifnull(jobs.device, ?2) = ?2",
        VALUES(TEXT(report), TEXT(device)));
}

struct error *db_job_replays(struct db *db, int64_t job, struct replay_table *replays)
{
    return sql_list(db, "SELECT * FROM job_replays WHERE job = ?1 ORDER BY device",
                    VALUES(INTEGER(job)), &replay_shape, &replays->rows);
}
