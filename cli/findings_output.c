#include "cli/findings_output.h"

#include "cli/output.h"
#include "core/report/driver_changes.h"

void print_replay_table(const struct replay_table *replays, const char *indent)
{
    SCOPED(table) table = table_new("DEVICE\tDRIVER\tOUTCOME\tHITS\tDETAIL");
    FOR_EACH (row, replays->rows) {
        table_add(&table, "%s", or_dash(row->device));
        table_add(&table, "%s %s", or_dash(row->driver), row->version ? row->version : "");
        table_add(&table, "%s", replay_outcome_text(row));
        table_add(&table, "%d/%d", row->hits, row->runs);
        table_add(&table, "%s", row->detail ? row->detail : "");
    }
    table_print(&table, indent);

    g_autofree char *versions = replay_table_version_summary(replays);
    if (versions)
        print_line("%sIt %s.", indent, versions);
}

void print_devices(const struct report *report, const struct findings *findings)
{
    if (findings->replays.rows.count == 0)
        return;

    print_heading("Devices");
    print_replay_table(&findings->replays, "  ");
    g_autofree char *changes = driver_changes_text(report, findings);
    if (changes)
        print_line("  %s", changes);
}

void print_evidence(const struct diagnosis *diagnosis)
{
    if (diagnosis->evidence.count > 0)
        print_heading("Evidence");
    FOR_EACH (line, diagnosis->evidence)
        print_line("  %s", *line);

    if (diagnosis->experiments.count == 0)
        return;

    print_heading("Experiments");
    SCOPED(table) table = table_new("CHANGE\tOUTCOME");
    FOR_EACH (experiment, diagnosis->experiments) {
        table_add(&table, "%s", or_dash(experiment->change));
        table_add(&table, "%s%s", outcome_names[experiment->outcome],
                  experiment->outcome == OUTCOME_PASSED ? ": the fault goes away" : "");
    }
    table_print(&table, "  ");
}

void print_reproducer_text(const struct view_reproducer *reproducer, const char *indent)
{
    g_autofree char *source = g_strdup(reproducer->source ? reproducer->source : "");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(source), "\n", -1);
    for (char **line = lines; *line; line++)
        print_line("%s%s", **line ? indent : "", *line);
    if (*lines)
        return;

    FOR_EACH (call, reproducer->calls)
        print_line("%s%s", indent, *call);
}

void print_export_checks(const struct export_checks *checks, const char *indent)
{
    FOR_EACH (check, checks->rows) {
        const struct replay *result = &check->result;
        print_line("%sExported with --format %s: %s%s%s.", indent, check->format,
                   replay_outcome_text(result), result->device ? " on " : "", result->device ?: "");
    }
}
