#include "db/retests.h"

#include "db/findings.h"
#include "db/jobs.h"
#include "db/report_loading.h"
#include "db/statement.h"

#define OPEN_REPRODUCERS                                                                           \
    "SELECT report FROM buckets JOIN reproducers USING (report) WHERE state = 'open'"

/* clang-format off */
SHAPE(job_device,
      FIELD(job_device, name),
      FIELD(job_device, api),
      FIELD(job_device, driver),
      FIELD(job_device, version),
      FIELD(job_device, recheck_seconds));

SHAPE(job_devices, LIST_FIELD(job_devices, rows, job_device));
/* clang-format on */

static struct error *queue_retest(struct db *db, const struct job_device *device, char *id)
{
    /* A damaged report gets its job, which then says so. */
    AUTO(report) report = NULL;
    AUTO(error) unreadable = device->api ? db_load_report_facts(db, id, &report) : NULL;
    if (report && strcmp(api_id_names[report->device.api], device->api) != 0)
        return NULL;

    int64_t job = 0;
    return db_add_job(db, &(struct job){.kind = JOB_RETEST, .report = id, .device = device->name},
                      &job);
}

static struct error *queue_for_driver(struct db *db, void *context)
{
    const struct job_device *device = context;
    const struct sql_value *values =
        VALUES(TEXT(device->name), TEXT(device->driver), TEXT(device->version));
    TRY(sql_run(db, "REPLACE INTO known_devices VALUES (?1, ?2, ?3, unixepoch())", values));

    SCOPED(string_list) untried = {0};
    TRY(sql_texts(db,
                  OPEN_REPRODUCERS
                  " AND NOT EXISTS (SELECT 1 FROM replays WHERE report = buckets.report"
                  "  AND device IN (?1, ?1 || '" EARLIER_VERSION_MARK "' || ?3)"
                  "  AND (?2 IS NULL OR driver = ?2 AND version IS ?3)) ORDER BY last_seen DESC",
                  values, &untried));
    FOR_EACH (id, untried)
        TRY(queue_retest(db, device, *id));
    return NULL;
}

/* Its row is written anew, so a reproducer is taken whose outcome on that device is steady. */
static struct error *queue_recheck(struct db *db, void *context)
{
    const struct job_device *device = context;
    g_autofree char *id = NULL;
    TRY(sql_run(db, "UPDATE known_devices SET seen = unixepoch() WHERE name = ?1",
                VALUES(TEXT(device->name))));
    TRY(sql_text(db,
                 "SELECT report FROM replays WHERE device = ?1 AND report IN (" OPEN_REPRODUCERS ")"
                 " ORDER BY hits NOT IN (0, runs), outcome != 'reproduced', report LIMIT 1",
                 VALUES(TEXT(device->name)), &id));
    return id ? queue_retest(db, device, id) : NULL;
}

/* This runs every few seconds, so it looks before it takes the write lock. */
static struct error *look_at(struct db *db, const struct job_device *device)
{
    int64_t age = -1;
    TRY(sql_integer(db,
                    "SELECT max(unixepoch() - seen, 0) FROM known_devices WHERE name = ?1"
                    " AND (?2 IS NULL OR driver = ?2 AND version IS ?3)",
                    VALUES(TEXT(device->name), TEXT(device->driver), TEXT(device->version)), &age));
    if (age < 0)
        return db_transact(db, queue_for_driver, (void *)device);
    if (device->recheck_seconds && age >= device->recheck_seconds)
        return db_transact(db, queue_recheck, (void *)device);
    return NULL;
}

struct error *db_queue_retests(struct db *db, const struct job_devices *devices)
{
    FOR_EACH (device, devices->rows)
        TRY(look_at(db, device));
    return NULL;
}

struct error *db_notice_driver(struct db *db, const struct replay *row)
{
    if (!row->driver)
        return NULL;

    TRY(sql_run(db, "UPDATE known_devices SET seen = unixepoch() WHERE name = ?1",
                VALUES(TEXT(row->device))));
    struct job_device device = {
        .name = row->device, .driver = row->driver, .version = row->version};
    return sql_changes(db) ? look_at(db, &device) : NULL;
}
