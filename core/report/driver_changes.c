#include "core/report/driver_changes.h"

#include <math.h>

#include "core/base/versions.h"

/* That a flaky fault stayed away from all of a version's runs by luck. */
#define GREATEST_CHANCE 0.05

struct driver_changes {
    LIST_OF(struct driver_change) rows;
};
DECLARE_SHAPE(driver_changes)

/* clang-format off */
SHAPE(driver_change,
      FIELD(driver_change, driver),
      FIELD(driver_change, broke_in),
      FIELD(driver_change, fixed_in));

SHAPE(driver_changes, LIST_FIELD(driver_changes, rows, driver_change));
/* clang-format on */

/*
 * A program's own mistake, as an access out of bounds, may be forgiven by any version. So without
 * a blame only those faults count that no running kernel can have caused.
 */
static bool may_be_drivers_bug(const struct fault *fault, const struct findings *findings)
{
    if (findings->diagnosis.blame != BLAME_UNKNOWN)
        return findings->diagnosis.blame == BLAME_DRIVER;

    FOR_EACH (row, findings->replays.rows) {
        if (row->outcome == OUTCOME_FLAGGED)
            return false;
    }
    return findings->diagnosis.cause && !fault->during_exit &&
           (fault->place == PLACE_COMPILER || fault_is_failed_call(fault));
}

static bool is_of(const struct replay *row, const char *driver)
{
    return g_strcmp0(row->driver, driver) == 0 && version_is_valid(row->version);
}

/* The latest version's row that reproduces the fault, or NULL. */
static const struct replay *last_failure(const struct replay_table *table, const char *driver)
{
    const struct replay *last = NULL;
    FOR_EACH (row, table->rows) {
        if (is_of(row, driver) && row->outcome == OUTCOME_REPRODUCED &&
            (!last || version_compare(row->version, last->version) > 0))
            last = row;
    }
    return last;
}

static bool outweighs_chance(const struct replay *passed, const struct replay *failure)
{
    double miss = failure->hits < failure->runs ? 1 - (double)failure->hits / failure->runs : 0;
    return pow(miss, MAX(passed->runs, 1)) <= GREATEST_CHANCE;
}

/* Whether it passed often enough beside `failure`, and no device of that version has faulted. */
static bool proves_pass(const struct replay_table *table, const struct replay *row,
                        const struct replay *failure)
{
    if (!is_of(row, failure->driver) || row->outcome != OUTCOME_PASSED)
        return false;

    FOR_EACH (other, table->rows) {
        if (is_of(other, row->driver) && version_compare(other->version, row->version) == 0 &&
            (other->outcome == OUTCOME_REPRODUCED || other->outcome == OUTCOME_DIFFERENT))
            return false;
    }
    return outweighs_chance(row, failure);
}

/* The first pass after the last failure. */
static const char *find_fix(const struct replay_table *table, const struct replay *failure)
{
    const char *fix = NULL;
    FOR_EACH (row, table->rows) {
        if (proves_pass(table, row, failure) &&
            version_compare(row->version, failure->version) > 0 &&
            (!fix || version_compare(row->version, fix) < 0))
            fix = row->version;
    }
    return fix;
}

/* The first failure after the last pass that lies before the last failure. */
static const char *find_break(const struct replay_table *table, const struct replay *failure)
{
    const char *pass = NULL;
    FOR_EACH (row, table->rows) {
        if (proves_pass(table, row, failure) &&
            version_compare(row->version, failure->version) < 0 &&
            version_compare(row->version, pass) > 0)
            pass = row->version;
    }
    if (!pass)
        return NULL;

    const char *first = failure->version;
    FOR_EACH (row, table->rows) {
        if (is_of(row, failure->driver) && row->outcome == OUTCOME_REPRODUCED &&
            version_compare(row->version, pass) > 0 && version_compare(row->version, first) < 0)
            first = row->version;
    }
    return first;
}

static struct driver_changes changes_in(const struct replay_table *table)
{
    struct driver_changes changes = {0};
    FOR_EACH (row, table->rows) {
        if (!row->driver || row != last_failure(table, row->driver))
            continue;

        const char *broke_in = find_break(table, row);
        const char *fixed_in = find_fix(table, row);
        if (broke_in || fixed_in)
            *list_add(&changes.rows) = (struct driver_change){
                g_strdup(row->driver), g_strdup(broke_in), g_strdup(fixed_in)};
    }
    return changes;
}

static const struct fault *fault_of(const struct report *report, const struct findings *findings)
{
    return &(findings->twin ?: report)->fault;
}

json_t *driver_changes_to_json(const struct report *report, const struct findings *findings)
{
    if (!may_be_drivers_bug(fault_of(report, findings), findings))
        return json_array();

    SCOPED(driver_changes) changes = changes_in(&findings->replays);
    return shape_list_to_json(&driver_change_shape, &changes.rows, EVERY_FIELD);
}

static void append_change(GString *text, const struct driver_change *change)
{
    g_string_append_printf(text, "%s%s in %s %s", text->len ? " " : "",
                           change->broke_in ? "Broke" : "Fixed", change->driver,
                           change->broke_in ?: change->fixed_in);
    if (change->broke_in && change->fixed_in)
        g_string_append_printf(text, ", fixed in %s", change->fixed_in);
    g_string_append_c(text, '.');
}

char *driver_changes_text(const struct report *report, const struct findings *findings)
{
    SCOPED(driver_changes) changes = changes_in(&findings->replays);
    if (changes.rows.count == 0)
        return NULL;
    if (findings->diagnosis.blame == BLAME_APPLICATION)
        return g_strdup("A version that passes only forgives the application's mistake.");
    if (!may_be_drivers_bug(fault_of(report, findings), findings))
        return NULL;

    GString *text = g_string_new(NULL);
    FOR_EACH (change, changes.rows)
        append_change(text, change);
    return g_string_free(text, FALSE);
}

bool findings_settle_blame(struct findings *findings, const struct replay *passed)
{
    FOR_EACH (row, findings->replays.rows) {
        bool is_same = g_strcmp0(row->driver, passed->driver) == 0 &&
                       g_strcmp0(row->version, passed->version) == 0;
        if (row->outcome == OUTCOME_FLAGGED ||
            (row->outcome == OUTCOME_REPRODUCED && (is_same || !outweighs_chance(passed, row))))
            return false;
    }

    FOR_EACH (line, findings->diagnosis.evidence) {
        if (strcmp(*line, EVIDENCE_NOT_BLAMED ONLY_DOUBT ".") != 0)
            continue;

        g_autofree char *label =
            g_strjoin(" ", passed->driver ?: passed->device, passed->version, NULL);
        g_free(*line);
        *line = g_strconcat(EVIDENCE_PASSES, label, ".", NULL);
        findings->diagnosis.blame = BLAME_DRIVER;
        return true;
    }
    return false;
}
