#include "cli/output.h"
#include "cli/symbols.h"
#include "cli/times.h"
#include "cli/verb.h"
#include "db/reports.h"

static char *since;
static char *bucket;
static int limit;

static const GOptionEntry options[] = {
    OPTION_INT("lines", 'n', &limit, "N", "only the newest N"),
    OPTION_TEXT("since", 0, &since, "TIME", SINCE_HELP),
    OPTION_TEXT("bucket", 0, &bucket, "ID", "only those in this bucket, or in this report's"),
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
        table_add(&table, "%s", or_dash(row->application));
        table_add(&table, "%s %s", or_dash(row->driver),
                  row->driver_version ? row->driver_version : "");
        table_add(&table, "%s%s", row->title, row->minimized ? " (minimized)" : "");
    }
    table_print(&table, "");
}

static struct error *run_list(struct invocation *invocation)
{
    if (limit < 0)
        return error_new(ERROR_USAGE, "--lines cannot be negative");

    struct report_filter filter = {.limit = limit};
    TRY(time_parse_since(since, &filter.since));
    TRY(invocation_open_db(invocation));
    invocation_name_frames(invocation);

    SCOPED(report_row) member = {0};
    if (bucket) {
        g_autofree char *id = NULL;
        TRY(db_resolve_report(invocation->db, bucket, &id));
        TRY(db_report_row(invocation->db, id, &member));
        filter.bucket = member.bucket;
    }

    SCOPED(report_rows) reports = {0};
    TRY(db_list_reports(invocation->db, &filter, &reports));

    if (invocation->json)
        print_json(shape_list_to_json(&report_row_shape, &reports.rows, EVERY_FIELD));
    else if (reports.rows.count > 0)
        print_reports(&reports);
    else if (since || bucket)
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
