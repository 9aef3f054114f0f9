#include "cli/output.h"
#include "cli/symbols.h"
#include "cli/times.h"
#include "cli/verb.h"
#include "db/buckets.h"
#include "db/reports.h"

static char *since;
static char *bucket;
static char *device;
static char *driver;
static int limit;

static const GOptionEntry options[] = {
    OPTION_INT("lines", 'n', &limit, "N", "only the newest N"),
    OPTION_TEXT("since", 0, &since, "TIME", SINCE_HELP),
    OPTION_TEXT("bucket", 0, &bucket, "ID", "only those in this bucket, or in this report's"),
    OPTION_TEXT("device", 0, &device, "NAME", "only those from a device of this name"),
    OPTION_TEXT("driver", 0, &driver, "NAME", "only those from this driver: PoCL, or 'PoCL 3.1'"),
    OPTIONS_END,
};

static void print_reports(const struct report_rows *reports)
{
    SCOPED(table) table = table_new("ID\tTIME\tBUCKET\tPROGRAM\tDRIVER\tTITLE");
    FOR_EACH (row, reports->rows) {
        g_autofree char *time = time_text(row->time);
        table_add(&table, "%s", row->id);
        table_add(&table, "%s", time);
        table_add(&table, "%s", row->bucket);
        table_add(&table, "%s%s%s", or_dash(row->application), row->application_version ? " " : "",
                  row->application_version ?: "");
        table_add(&table, "%s %s", or_dash(row->driver),
                  row->driver_version ? row->driver_version : "");
        table_add(&table, "%s%s", row->title, row->minimized ? " (minimized)" : "");
    }
    table_print(&table, "");
}

/* A bucket's id stands for a report here too, but a crash that was only counted has none. */
static struct error *find_bucket(struct db *db, char **id)
{
    g_autofree char *report = NULL;
    AUTO(error) error = db_resolve_report(db, bucket, &report);
    return db_resolve_bucket(db, error ? bucket : report, id);
}

static struct error *run_list(struct invocation *invocation)
{
    if (limit < 0)
        return error_new(ERROR_USAGE, "--lines cannot be negative");

    struct report_filter filter = {.limit = limit, .device = device, .driver = driver};
    TRY(time_parse_since(since, &filter.since));
    TRY(invocation_open_db(invocation));
    invocation_name_frames(invocation);

    g_autofree char *bucket_id = NULL;
    if (bucket)
        TRY(find_bucket(invocation->db, &bucket_id));
    filter.bucket = bucket_id;

    SCOPED(report_rows) reports = {0};
    TRY(db_list_reports(invocation->db, &filter, &reports));

    if (invocation->json)
        print_json(shape_list_to_json(&report_row_shape, &reports.rows, EVERY_FIELD));
    else if (reports.rows.count > 0)
        print_reports(&reports);
    else if (since || bucket || device || driver)
        print_notice("no report matches");
    else
        print_notice("no reports; capture one with `crashtool run -- PROGRAM`");
    return NULL;
}

const struct verb verb_list = {
    .name = "list",
    .summary = "list the reports, newest first",
    .example = "crashtool list --since 7d -n 10",
    .options = options,
    .has_json = true,
    .run = run_list,
};
