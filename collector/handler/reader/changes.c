#include "collector/handler/reader/changes.h"

#include "collector/handler/reader/sites.h"
#include "core/trace/environment.h"

static size_t change_count(const struct journal *journal)
{
    uint32_t count = journal->change_count;
    return MIN(count, JOURNAL_CHANGES);
}

/* The value is NULL for a variable that was unset. */
static struct pair setting_of(const struct journal_change *change)
{
    g_autofree char *text = g_strndup(change->setting, sizeof change->setting);
    size_t length = strcspn(text, "=");
    return (struct pair){g_strndup(text, length),
                         text[length] ? g_strdup(text + length + 1) : NULL};
}

void changes_add_first(struct reading *reading)
{
    const struct journal *journal = reading->file->journal;
    g_auto(GStrv) variables = g_new0(char *, 1);
    for (size_t i = 0; i < change_count(journal); i++) {
        SCOPED(pair) setting = setting_of(&journal->changes[i]);
        if (journal->changes[i].tick == 0 && environment_is_allowed(setting.name, "0"))
            variables = g_environ_setenv(variables, setting.name, setting.value ?: "", TRUE);
    }
    environment_keep_allowed(reading->trace, (const char *const *)variables);

    if (journal->first_float_mode)
        *list_add(&reading->trace->changes) = (struct host_change){
            .kind = CHANGE_FLOAT_MODE, .float_mode = journal->first_float_mode};
    if (journal->flags & JOURNAL_CHANGES_MISSED)
        reading_note(reading,
                     "The application changed drivers' settings or its floating-point mode more "
                     "than %d times; a replay makes only the first changes.",
                     JOURNAL_CHANGES);
}

static void add_change(struct reading *reading, const struct journal_change *recorded,
                       uint64_t number)
{
    struct pair setting =
        recorded->kind == CHANGE_SETTING ? setting_of(recorded) : (struct pair){0};
    SCOPED(host_change) change = {
        .kind = recorded->kind,
        .from = number,
        .site = sites_add_one(reading, recorded->site, recorded->python_site),
        .float_mode = recorded->float_mode,
        .name = setting.name,
        .value = setting.value,
    };
    if (recorded->kind <= CHANGE_FORK && host_change_is_allowed(&change))
        *list_add(&reading->trace->changes) = TAKE(change);
}

bool changes_add_due(struct reading *reading, uint64_t tick, uint64_t number)
{
    const struct journal *journal = reading->file->journal;
    size_t known = reading->trace->changes.count;

    for (; reading->changes_read < change_count(journal); reading->changes_read++) {
        struct journal_change change = journal->changes[reading->changes_read];
        if (change.tick > tick)
            break;
        if (change.tick > 0)
            add_change(reading, &change, number);
    }
    return reading->trace->changes.count > known;
}

static bool makes_context_before(const struct trace *trace, uint64_t number)
{
    for (size_t i = trace_call_index(trace, number); i-- > 0;) {
        if (call_api(trace->calls.items[i])->result_kind == OBJECT_CONTEXT)
            return true;
    }
    return false;
}

void changes_drop_harmless_fork(struct report *report)
{
    const struct host_change *fork = trace_fork(report->trace);
    enum fault_place place = report->fault.place;
    if (!fork)
        return;

    string_list_add(&report->notes,
                    "This process was forked from one that was using %s. The "
                    "trace starts with the parent's objects, but not their contents.",
                    api_models[trace_api(report->trace)]->name);
    bool is_in_driver = place != PLACE_KERNEL && place != PLACE_APPLICATION && place != PLACE_HEAP;
    if (!is_in_driver ||
        (report->fault.kind != FAULT_HANG && !makes_context_before(report->trace, fork->from)))
        trace_drop_changes(report->trace, CHANGE_FORK);
}
