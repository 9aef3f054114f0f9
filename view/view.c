#include "view/view.h"

#include "core/base/definitions.h"
#include "core/model/model.h"
#include "core/report/fault_text.h"
#include "core/report/frames.h"
#include "core/report/gaps.h"
#include "core/trace/call_text.h"
#include "db/findings.h"
#include "db/reports.h"
#include "view/place.h"

enum {
    LAST_CALLS = 20,
    MOST_PROGRAMS = 16,
    MOST_REPRODUCER_CALLS = 200,
};

/* clang-format off */
SHAPE(view_program,
      FIELD(view_program, program),
      FIELD(view_program, options),
      FIELD(view_program, source),
      FIELD(view_program, kernel_line),
      FIELD(view_program, fault_line),
      FIELD(view_program, fault_place));

SHAPE(view_reproducer,
      FIELD(view_reproducer, source),
      FIELD(view_reproducer, calls));

static SHAPE(view,
             FIELD(view, bucket),
             FIELD(view, kind),
             FIELD(view, title),
             FIELD(view, kernel),
             FIELD(view, call),
             FIELD(view, cause),
             FIELD(view, blame),
             FIELD(view, summary),
             FIELD(view, place),
             FIELD(view, driver),
             FIELD(view, backtrace),
             FIELD(view, missing),
             FIELD(view, null_arguments),
             STRUCT_FIELD(view, call_at_fault, view_call),
             STRUCT_FIELD(view, launch, view_launch),
             LIST_FIELD(view, last_calls, view_call),
             FIELD(view, call_count),
             STRUCT_FIELD(view, data, view_data),
             LIST_FIELD(view, programs, view_program),
             FIELD(view, versions),
             FIELD(view, likely_duplicates));
/* clang-format on */

static void add_program(struct view *view, const struct model *model, uint32_t program)
{
    FOR_EACH (added, view->programs) {
        if (added->program == program)
            return;
    }
    if (view->programs.count == MOST_PROGRAMS)
        return;

    const struct trace *trace = view->report->trace;
    SCOPED(source) source = program_source(trace, program);
    if (!source.text)
        return;

    int kernel_line = definition_line(source.text, view->kernel);
    const struct diagnosis *diagnosis = &view->findings.diagnosis;
    int fault_line = diagnosis->program == program ? diagnosis->line : 0;
    *list_add(&view->programs) = (struct view_program){
        .program = program,
        .options = model_options(model, program),
        .source = g_steal_pointer(&source.text),
        .kernel_line = kernel_line,
        .fault_line = fault_line,
        .fault_place = fault_line ? source_place(&source, fault_line) : NULL,
    };
}

static uint32_t program_at_fault(const struct model *model, const struct call *call)
{
    if (!call)
        return 0;

    uint32_t kernel = call_value(call, MEANS_KERNEL)->object;
    return call_value(call, MEANS_PROGRAM)->object ?: model_object(model, kernel)->parent;
}

static void add_programs(struct view *view, const struct model *model)
{
    add_program(view, model, view->findings.diagnosis.program);

    SCOPED(program_list) units =
        model_units(model, program_at_fault(model, report_call(view->report)));
    FOR_EACH (unit, units)
        add_program(view, model, *unit);

    SCOPED(program_list) all = trace_source_programs(model->trace);
    for (size_t i = all.count; i-- > 0;)
        add_program(view, model, all.items[i]);
}

/* Up to the call at fault where many were queued behind it, else up to the end. */
static void add_last_calls(struct view *view)
{
    const struct trace *trace = view->report->trace;
    const struct call *at_fault = report_call(view->report);
    size_t end = trace->calls.count;
    if (at_fault)
        end = MIN(end, trace_call_index(trace, at_fault->began) + LAST_CALLS / 4);

    for (size_t i = end - MIN(end, LAST_CALLS); i < end; i++)
        *list_add(&view->last_calls) = view_call_of(trace, trace->calls.items[i]);
}

static void describe_trace(struct view *view)
{
    const struct trace *trace = view->report->trace;
    AUTO(model) model = model_new(trace);
    view->call_at_fault = view_call_of(trace, report_call(view->report));
    view->launch = view_launch_of(model, report_call(view->report));
    view->call_count = trace_count_calls(trace);
    view->data = view_data_of(trace);
    add_last_calls(view);
    add_programs(view, model);
}

static void describe_fault(struct view *view)
{
    const struct report *report = view->report;
    view->kernel = g_strdup(report->fault.kernel);
    view->call = g_strdup(report->fault.call);
    view->summary = fault_text(&report->fault);
    view->place = fault_place_text(&report->fault);
    view->driver = driver_label(&report->device);
    view->backtrace = stack_lines(report_stack(report), true);
    view->missing = report_gaps(report);
    view->null_arguments = report_null_arguments(report);
}

static struct view_reproducer describe_reproducer(const struct trace *trace)
{
    struct view_reproducer view = {0};
    for (size_t i = 0; i < MIN(trace->calls.count, MOST_REPRODUCER_CALLS); i++)
        *list_add(&view.calls) = call_text(trace, trace->calls.items[i]);

    GString *sources = g_string_new(NULL);
    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        SCOPED(source) source = program_source(trace, *program);
        g_string_append_printf(sources, "%s%s", sources->len ? "\n" : "",
                               source.text ? source.text : "");
    }
    view.source = g_string_free(sources, sources->len == 0);
    return view;
}

static void describe_findings(struct view *view)
{
    const struct findings *findings = &view->findings;
    view->versions = replay_table_version_summary(&findings->replays);
    if (findings->diagnosis.cause) {
        view->cause = g_strdup(findings->diagnosis.cause);
        view->blame = g_strdup(blame_names[findings->diagnosis.blame]);
    }
    if (findings->reproducer)
        view->reproducer = describe_reproducer(findings->reproducer);
}

struct error *view_load(struct db *db, const struct report *report, struct view *loaded)
{
    SCOPED(view) view = {.report = report};
    SCOPED(report_row) row = {0};
    TRY(db_report_row(db, report->id, &row));
    TRY(db_load_findings(db, report->id, &view.findings));
    TRY(db_likely_duplicates(db, report->id, &view.likely_duplicates));

    view.bucket = g_steal_pointer(&row.bucket);
    view.kind = g_steal_pointer(&row.kind);
    view.title = g_steal_pointer(&row.title);
    describe_fault(&view);
    describe_trace(&view);
    describe_findings(&view);

    *loaded = TAKE(view);
    return NULL;
}

void view_clear(struct view *view)
{
    shape_clear(&view_shape, view);
    view_reproducer_clear(&view->reproducer);
    findings_clear(&view->findings);
}

static void set_list(json_t *object, const char *key, const struct shape *shape, const void *list)
{
    json_object_set_new(object, key, shape_list_to_json(shape, list, EVERY_FIELD));
}

json_t *view_reproducer_to_json(const struct view *view)
{
    if (!view->findings.reproducer)
        return json_null();

    json_t *json = shape_to_json(&view_reproducer_shape, &view->reproducer, EVERY_FIELD);
    json_object_update_new(json,
                           shape_to_json(&reduction_shape, &view->findings.reduction, EVERY_FIELD));
    return json;
}

json_t *view_to_json(const struct view *view)
{
    const struct report *report = view->report;
    const struct findings *findings = &view->findings;

    json_t *json = json_pack("{ss}", "id", report->id);
    json_object_update_new(json, shape_to_json(&view_shape, view, EVERY_FIELD));
    json_object_update_new(json, place_to_json(report, &findings->diagnosis));
    set_list(json, "frames", &frame_shape, &report_stack(report)->frames);
    set_list(json, "python_frames", &frame_shape, &report_stack(report)->python_frames);
    set_list(json, "replays", &replay_shape, &findings->replays.rows);
    set_list(json, "export_checks", &export_check_shape, &findings->checks.rows);
    json_object_set_new(json, "diagnosis",
                        view->cause
                            ? shape_to_json(&diagnosis_shape, &findings->diagnosis, EVERY_FIELD)
                            : json_null());
    json_object_set_new(json, "reproducer", view_reproducer_to_json(view));

    set_list(json, "environment", &pair_shape, &report->trace->environment);
    json_object_update_missing_new(json, shape_to_json(&report_shape, report, EVERY_FIELD));
    return json;
}
