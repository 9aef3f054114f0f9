#include "cli/symbols.h"

#include <inttypes.h>

#include "cli/output.h"
#include "core/base/paths.h"
#include "db/report_loading.h"
#include "db/unnamed_reports.h"
#include "triage/symbols/debuginfod.h"
#include "triage/symbols/update.h"

enum {
    /* A file that is fetched may turn out to need a supplement. */
    FETCH_ROUNDS = 2
};

static gboolean offline;

static const GOptionEntry options[] = {
    OPTION_FLAG("offline", 0, &offline, "with add or update: ask no debuginfod now"),
    OPTIONS_END,
};

void invocation_name_frames(struct invocation *invocation)
{
    int named = 0;
    AUTO(error) error = symbols_update(invocation->db, print_notice, &named);
    if (error)
        print_notice("debug files are not used: %s", error->message);
}

static struct error *update(struct db *db)
{
    int named = 0;
    TRY(symbols_update(db, print_notice, &named));

    for (int round = 0, fetched = 1; !offline && fetched && round < FETCH_ROUNDS; round++) {
        int further = 0;
        TRY(debuginfod_fetch(db, false, print_notice, &fetched));
        if (fetched)
            TRY(symbols_update(db, print_notice, &further));
        named = round == 0 ? named + further : MAX(named, further);
    }

    if (named)
        print_notice("reports that gained names: %d", named);
    return NULL;
}

static struct error *list_sources(const struct invocation *invocation)
{
    SCOPED(symbol_sources) sources = {0};
    TRY(db_symbol_sources(invocation->db, &sources));

    SCOPED(table) table = table_new("SOURCE\tBUILDS\tPROBLEM");
    FOR_EACH (source, sources.rows) {
        table_add(&table, "%s", source->source);
        table_add(&table, "%" PRId64, source->builds);
        table_add(&table, "%s", or_dash(source->problem));
    }

    if (invocation->json)
        print_json(shape_list_to_json(&symbol_source_shape, &sources.rows, EVERY_FIELD));
    else if (sources.rows.count > 0)
        table_print(&table, "");
    else
        print_notice("no debug files; give some with `crashtool symbols add FOLDER|URL`");
    return NULL;
}

static struct error *find_module(struct db *db, struct missing_build *build)
{
    AUTO(report) report = NULL;
    TRY(db_load_report_facts(db, build->latest_report, &report));
    FOR_EACH (module, report->modules) {
        if (!build->module && g_strcmp0(module->build_id, build->build_id) == 0)
            build->module = g_strdup(path_last_name(module->path));
    }
    return NULL;
}

static struct error *list_missing(struct invocation *invocation)
{
    SCOPED(missing_builds) builds = {0};
    invocation_name_frames(invocation);
    TRY(symbols_examine_reports(invocation->db));
    TRY(db_missing_builds(invocation->db, &builds));

    SCOPED(table) table = table_new("BUILD ID\tREPORTS\tLATEST\tMODULE");
    FOR_EACH (build, builds.rows) {
        TRY(find_module(invocation->db, build));
        table_add(&table, "%s", build->build_id);
        table_add(&table, "%" PRId64, build->reports);
        table_add(&table, "%s", build->latest_report);
        table_add(&table, "%s", or_dash(build->module));
    }

    if (invocation->json)
        print_json(shape_list_to_json(&missing_build_shape, &builds.rows, EVERY_FIELD));
    else if (builds.rows.count > 0)
        table_print(&table, "");
    else
        print_notice("no stored report waits for a debug file");
    return NULL;
}

static bool is_action(const struct invocation *invocation, const char *action, int count)
{
    return invocation->count == count && strcmp(invocation->arguments[0], action) == 0;
}

static struct error *run_symbols(struct invocation *invocation)
{
    int fetched = 0;
    TRY(invocation_open_db(invocation));
    if (is_action(invocation, "remove", 2))
        return symbol_source_remove(invocation->db, invocation->arguments[1]);
    if (is_action(invocation, "missing", 1))
        return list_missing(invocation);
    if (is_action(invocation, "fetch", 1))
        return debuginfod_fetch(invocation->db, true, print_notice, &fetched);

    if (is_action(invocation, "add", 2))
        TRY(symbol_source_add(invocation->db, invocation->arguments[1]));
    else if (invocation->count > 0 && !is_action(invocation, "update", 1))
        return error_new(ERROR_USAGE, "usage: crashtool symbols %s", verb_symbols.arguments);

    if (invocation->count > 0)
        TRY(update(invocation->db));
    else
        invocation_name_frames(invocation);
    return list_sources(invocation);
}

const struct verb verb_symbols = {
    .name = "symbols",
    .arguments = "[add FOLDER|URL | remove FOLDER|URL | missing | update | fetch]",
    .summary = "give the debug files that name the frames of stripped programs",
    .details =
        "Takes them from folders and debuginfod servers, by build id, for stored reports and for\n"
        "later ones. `missing` lists the builds that have none. `update` looks again everywhere.\n"
        "`fetch` only downloads, and leaves out what was asked for lately. A server does both\n"
        "by itself.",
    .example = "crashtool symbols add /srv/debug-files",
    .options = options,
    .most_arguments = 2,
    .has_json = true,
    .run = run_symbols,
};
