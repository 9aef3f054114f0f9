#include "triage/intake/core_report.h"

#include "collector/handler/assemble.h"
#include "core/base/digest.h"
#include "core/base/paths.h"
#include "core/report/locate.h"
#include "import/api_import.h"
#include "import/evidence.h"
#include "import/identity.h"
#include "stack/core_maps.h"

/* Like a debugger's backtraces, which is what it can be told apart and grouped by. */
static struct report *report_of_stacks(const struct inspection_request *request,
                                       const char *executable)
{
    struct report *report = report_new();
    report->origin = ORIGIN_PASTED;
    report->content = CONTENT_STACK;
    report->application = (struct application){
        .name = g_strdup(executable ? path_last_name(executable) : request->core->name),
        .executable = g_strdup(executable),
        .process_id = request->core->process,
    };
    g_clear_pointer(&report->id, g_free);

    inspect_process(request, report);
    evidence_find_driver(report);
    fault_locate(&report->fault, report_stack(report), &(struct inflight_calls){0});
    return report;
}

static char *id_of(const struct report *report)
{
    g_autofree char *frames = pasted_id(report);
    g_autofree char *text = g_strdup_printf("core|%d|%s", report->application.process_id, frames);
    return id_from_text(text);
}

static struct error *report_of_device(const struct api_import *api, int descriptor,
                                      struct report **report)
{
    AUTO(report) made = report_new();
    made->origin = ORIGIN_PASTED;
    made->content = CONTENT_STACK;
    string_list_add(&made->notes, "This report was made from a GPU's core dump.");
    TRY(api->read_core_dump(descriptor, made));

    g_free(made->id);
    made->id = id_of(made);
    *report = g_steal_pointer(&made);
    return NULL;
}

struct error *report_from_core(int descriptor, const char *executable, struct report **report)
{
    for (int api = 0; api < API_ID_COUNT; api++) {
        if (api_imports[api]->is_core_dump && api_imports[api]->is_core_dump(descriptor))
            return report_of_device(api_imports[api], descriptor, report);
    }

    AUTO(core_file) core = NULL;
    SCOPED(core_maps) maps = {0};
    TRY(core_file_open(descriptor, &core));
    TRY(core_maps_find(core, executable, &maps));

    AUTO(symbols) symbols = symbols_new(maps.text, SYMBOLS_FULL);
    struct inspection_request request = {
        .core = core, .snapshot = core->faulting, .symbols = symbols, .stopped = &core->others};

    AUTO(journal_file) journal = NULL;
    AUTO(error) no_journal = journal_file_from_core(core, &journal);
    struct report *made =
        journal ? assemble_core(journal, request) : report_of_stacks(&request, maps.executable);

    string_list_add(&made->notes, "This report was made from a core file.");
    if (no_journal && no_journal->kind != ERROR_NOT_FOUND)
        string_list_add(&made->notes, "The process was recorded, but its journal is of no use: %s.",
                        no_journal->message);
    FOR_EACH (note, maps.notes)
        string_list_add(&made->notes, "%s", *note);

    made->id = made->id ?: id_of(made);
    made->time = CLAMP(core->time, 1, made->time);
    *report = made;
    return NULL;
}
