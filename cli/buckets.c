#include <inttypes.h>

#include "cli/output.h"
#include "cli/symbols.h"
#include "cli/times.h"
#include "cli/verb.h"
#include "db/bucket_search.h"

static char *since;
static char *device;
static char *driver;
static int limit;

static const GOptionEntry options[] = {
    OPTION_INT("lines", 'n', &limit, "N", "only the N seen most recently"),
    OPTION_TEXT("since", 0, &since, "TIME", SINCE_HELP),
    OPTION_TEXT("device", 0, &device, "NAME", "only those seen on a device of this name"),
    OPTION_TEXT("driver", 0, &driver, "NAME",
                "only those seen on this driver: PoCL, or 'PoCL 3.1'"),
    OPTIONS_END,
};

static void print_buckets(const struct bucket_summaries *buckets)
{
    SCOPED(table) table = table_new("BUCKET\tCOUNT\tLAST SEEN\tBLAME\tREPORT\tTITLE");
    FOR_EACH (row, buckets->rows) {
        g_autofree char *time = time_text(row->last_seen);
        table_add(&table, "%s", row->id);
        table_add(&table, "%" PRId64, row->count);
        table_add(&table, "%s", time);
        table_add(&table, "%s", row->blame);
        table_add(&table, "%s", or_dash(row->report));
        table_add(&table, "%s", row->title);
    }
    table_print(&table, "");
}

static struct error *run_buckets(struct invocation *invocation)
{
    g_autofree char *words = invocation->count ? g_strjoinv(" ", invocation->arguments) : NULL;
    struct bucket_query query = {
        .words = words, .device = device, .driver = driver, .order = BY_LAST_SEEN, .limit = limit};
    TRY(time_parse_since(since, &query.since));
    TRY(invocation_open_db(invocation));
    invocation_name_frames(invocation);

    SCOPED(bucket_summaries) buckets = {0};
    TRY(db_search_buckets(invocation->db, &query, &buckets));

    if (invocation->json)
        print_json(shape_list_to_json(&bucket_summary_shape, &buckets.rows, EVERY_FIELD));
    else if (buckets.rows.count > 0)
        print_buckets(&buckets);
    else if (words || since || device || driver)
        print_notice("no bucket matches");
    else
        print_notice("no buckets; capture a crash with `crashtool run -- PROGRAM`");
    return NULL;
}

const struct verb verb_buckets = {
    .name = "buckets",
    .arguments = "[WORD...]",
    .summary = "list the groups of reports of the same crash",
    .details = "Words search as on the web page, and may be the start of a crash's id. A bucket's "
               "id works wherever a report's does, and stands for its fullest report.",
    .example = "crashtool buckets --since today",
    .options = options,
    .most_arguments = ANY_NUMBER,
    .has_json = true,
    .run = run_buckets,
};
