#include "core/report/findings.h"

const char *const outcome_names[] = {
    "error",   "reproduced",   "different",   "passed",       "rejected",
    "flagged", "build-failed", "unsupported", "inconclusive", NULL,
};

const char *const blame_names[] = {"unknown", "application", "driver", NULL};

/* clang-format off */
SHAPE(replay,
      FIELD(replay, device),
      FIELD(replay, driver),
      FIELD(replay, version),
      ENUM_FIELD(replay, outcome, outcome_names),
      FIELD(replay, hits),
      FIELD(replay, runs),
      FIELD(replay, detail));

SHAPE(replay_table,
      LIST_FIELD(replay_table, rows, replay));

SHAPE(experiment,
      FIELD(experiment, change),
      ENUM_FIELD(experiment, outcome, outcome_names));

SHAPE(item_id,
      FIELD(item_id, dimensions),
      FIELD(item_id, x),
      FIELD(item_id, y),
      FIELD(item_id, z));

SHAPE(byte_range,
      FIELD(byte_range, memory),
      FIELD(byte_range, offset),
      FIELD(byte_range, size));

SHAPE(diagnosis,
      FIELD(diagnosis, cause),
      FIELD(diagnosis, rule),
      ENUM_FIELD(diagnosis, blame, blame_names),
      FIELD(diagnosis, evidence),
      LIST_FIELD(diagnosis, experiments, experiment),
      FIELD(diagnosis, program),
      FIELD(diagnosis, line),
      FIELD(diagnosis, file),
      FIELD(diagnosis, site),
      FIELD(diagnosis, call_number),
      STRUCT_FIELD(diagnosis, item, item_id),
      STRUCT_FIELD(diagnosis, element, byte_range));

SHAPE(reduction,
      FIELD(reduction, tokens_before),
      FIELD(reduction, tokens_after),
      FIELD(reduction, calls_before),
      FIELD(reduction, calls_after),
      FIELD(reduction, data_before),
      FIELD(reduction, data_after),
      FIELD(reduction, candidates),
      FIELD(reduction, seconds),
      FIELD(reduction, finished),
      STRUCT_FIELD(reduction, confirmation, replay),
      STRUCT_FIELD(reduction, fault, fault),
      FIELD(reduction, likeness));

SHAPE(export_check,
      FIELD(export_check, format),
      FIELD(export_check, digest),
      STRUCT_FIELD(export_check, result, replay));

SHAPE(export_checks,
      LIST_FIELD(export_checks, rows, export_check));
/* clang-format on */

void findings_clear(struct findings *findings)
{
    replay_table_clear(&findings->replays);
    diagnosis_clear(&findings->diagnosis);
    reduction_clear(&findings->reduction);
    export_checks_clear(&findings->checks);
    g_clear_pointer(&findings->reproducer, trace_free);
    g_clear_pointer(&findings->twin, report_free);
}

const struct call *diagnosed_call(const struct report *report, const struct diagnosis *diagnosis)
{
    return trace_call(report->trace, diagnosis->call_number) ?: report_call(report);
}

static bool is_no_larger(const struct reduction *first, const struct reduction *second)
{
    return first->tokens_after <= second->tokens_after &&
           first->calls_after <= second->calls_after && first->data_after <= second->data_after;
}

bool reduction_is_worse(const struct reduction *first, const struct reduction *second)
{
    if (is_no_larger(first, second) != is_no_larger(second, first))
        return is_no_larger(second, first);
    if (first->finished != second->finished)
        return second->finished;
    return first->tokens_after + first->calls_after > second->tokens_after + second->calls_after;
}

const char *replay_outcome_text(const struct replay *replay)
{
    if (replay->outcome == OUTCOME_REPRODUCED && replay->hits < replay->runs)
        return "flaky";
    return outcome_names[replay->outcome];
}

static int compare_versions(const void *a, const void *b)
{
    return version_compare(*(char *const *)a, *(char *const *)b);
}

/* The driver's versions that passed, or that faulted, as "3.1, 4.0 and 5.0"; or NULL. */
static char *list_versions(const struct replay_table *table, const char *driver, bool passed)
{
    SCOPED(string_list) versions = {0};
    FOR_EACH (row, table->rows) {
        bool faulted = row->outcome == OUTCOME_REPRODUCED || row->outcome == OUTCOME_DIFFERENT;
        bool is_wanted = passed ? row->outcome == OUTCOME_PASSED : faulted;
        if (is_wanted && row->version && g_strcmp0(row->driver, driver) == 0 &&
            !string_list_has(&versions, row->version))
            string_list_add(&versions, "%s", row->version);
    }
    if (versions.count == 0)
        return NULL;

    qsort(versions.items, versions.count, sizeof *versions.items, compare_versions);
    return string_list_in_prose(&versions);
}

char *replay_table_version_summary(const struct replay_table *table)
{
    SCOPED(string_list) drivers = {0};
    FOR_EACH (row, table->rows) {
        if (row->driver && !string_list_has(&drivers, row->driver))
            string_list_add(&drivers, "%s", row->driver);
    }

    GString *summary = g_string_new(NULL);
    FOR_EACH (driver, drivers) {
        g_autofree char *failing = list_versions(table, *driver, false);
        g_autofree char *passing = list_versions(table, *driver, true);
        if (failing && passing && strcmp(failing, passing) != 0)
            g_string_append_printf(summary, "%sfails on %s %s, passes on %s",
                                   summary->len ? "; " : "", *driver, failing, passing);
    }
    return g_string_free(summary, summary->len == 0);
}
