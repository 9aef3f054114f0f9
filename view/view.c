#include "view/view.h"

#include "core/base/definitions.h"
#include "core/edit/shrinking.h"
#include "core/model/model.h"
#include "core/report/driver_changes.h"
#include "core/report/fault_text.h"
#include "core/report/frames.h"
#include "core/report/gaps.h"
#include "db/bucket_search.h"
#include "db/findings.h"
#include "db/instructions.h"
#include "db/reports.h"
#include "source/text/arguments.h"
#include "view/place.h"

enum {
    LAST_CALLS = 20,
    MOST_PROGRAMS = 16,
    MOST_REPRODUCER_CALLS = 200,
};

/* clang-format off */
SHAPE(view_span,
      FIELD(view_span, first_line),
      FIELD(view_span, file),
      FIELD(view_span, line));

SHAPE(view_program,
      FIELD(view_program, program),
      FIELD(view_program, options),
      FIELD(view_program, source),
      FIELD(view_program, kernel_line),
      FIELD(view_program, fault_line),
      FIELD(view_program, fault_place),
      LIST_FIELD(view_program, spans, view_span));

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
             FIELD(view, cause_from),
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
             FIELD(view, driver_verdict),
             FIELD(view, likely_duplicates),
             FIELD(view, bucket_count));
/* clang-format on */

struct source view_source(const struct view *view, uint32_t program)
{
    const struct diagnosis *diagnosis = &view->findings.diagnosis;
    return source_of_place(view->report->trace, program,
                           diagnosis->program == program ? diagnosis->file : NULL);
}

static void add_program(struct view *view, const struct model *model, uint32_t program)
{
    FOR_EACH (added, view->programs) {
        if (added->program == program)
            return;
    }
    if (view->programs.count == MOST_PROGRAMS)
        return;

    SCOPED(source) source = view_source(view, program);
    if (!source.text)
        return;

    int kernel_line = definition_line(source.text, view->kernel);
    const struct diagnosis *diagnosis = &view->findings.diagnosis;
    int fault_line = diagnosis->program == program ? diagnosis->line : 0;
    struct view_program *added = list_add(&view->programs);
    *added = (struct view_program){
        .program = program,
        .options = model_options(model, program),
        .source = g_steal_pointer(&source.text),
        .kernel_line = kernel_line,
        .fault_line = fault_line,
        .fault_place = fault_line ? source_place(&source, fault_line) : NULL,
    };
    FOR_EACH (span, source.spans)
        *list_add(&added->spans) =
            (struct view_span){span->first_line, g_strdup(span->path), span->line};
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
static void add_last_calls(struct view *view, struct source_reader *reader,
                           const struct call *at_fault)
{
    const struct trace *trace = view->report->trace;

    size_t end = trace->calls.count;
    if (at_fault)
        end = MIN(end, trace_call_index(trace, at_fault->began) + LAST_CALLS / 4);

    for (size_t i = end - MIN(end, LAST_CALLS); i < end; i++)
        *list_add(&view->last_calls) = view_call_of(trace, reader, trace->calls.items[i]);
}

static void describe_trace(struct view *view)
{
    const struct trace *trace = view->report->trace;
    AUTO(model) model = model_new(trace);
    AUTO(source_reader) reader = source_reader_new(model);
    const struct call *at_fault = diagnosed_call(view->report, &view->findings.diagnosis);

    view->call_at_fault = view_call_of(trace, reader, at_fault);
    view->launch = view_launch_of(model, reader, at_fault);
    view->call_count = trace_count_calls(trace);
    view->data = view_data_of(trace);
    add_last_calls(view, reader, at_fault);
    add_programs(view, model);
}

static void describe_fault(struct view *view)
{
    const struct report *report = view->report;
    view->kernel = g_strdup(report->fault.kernel);
    view->call = g_strdup(report->fault.call);
    view->summary = fault_text(&report->fault);
    view->place = fault_place_text(&report->fault, report->device.api);
    view->driver = driver_label(&report->device);
    view->backtrace = stack_lines(report_stack(report), true);
    view->missing = report_gaps(report);
    view->null_arguments = report_null_arguments(report);
}

/* A program's source, or a module that is its own listing; else NULL. */
static char *code_made_by(const struct trace *trace, const struct call *call)
{
    if (call_takes_source(call) && call->result.object) {
        SCOPED(source) source = program_source(trace, call->result.object);
        return g_steal_pointer(&source.text);
    }

    bool is_listing = call_module(call) && !call_shrinking(call)->modules->command;
    return is_listing ? value_text(call_value(call, MEANS_BINARY)) : NULL;
}

static struct view_reproducer describe_reproducer(const struct trace *trace)
{
    AUTO(model) model = model_new(trace);
    AUTO(source_reader) reader = source_reader_new(model);
    struct view_reproducer view = {0};
    for (size_t i = 0; i < MIN(trace->calls.count, MOST_REPRODUCER_CALLS); i++)
        *list_add(&view.calls) = typed_call_text(reader, trace, trace->calls.items[i]);

    GString *sources = g_string_new(NULL);
    FOR_EACH (call, trace->calls) {
        g_autofree char *code = code_made_by(trace, *call);
        if (code)
            g_string_append_printf(sources, "%s%s", sources->len ? "\n" : "", code);
    }
    view.source = g_string_free(sources, sources->len == 0);
    return view;
}

static void describe_findings(struct view *view)
{
    const struct findings *findings = &view->findings;
    view->versions = replay_table_version_summary(&findings->replays);
    view->driver_verdict = driver_changes_text(view->report, findings);
    if (findings->diagnosis.cause) {
        view->cause = g_strdup(findings->diagnosis.cause);
        view->blame = g_strdup(blame_names[findings->diagnosis.blame]);
    }
    if (findings->twin) {
        view->cause_from = g_strdup(findings->twin->id);
        string_list_clear(&view->missing);
    }
    if (findings->reproducer)
        view->reproducer = describe_reproducer(findings->reproducer);
}

/* Lines and calls differ between traces, so only the words of the bucket's cause are taken. */
static struct error *take_cause(struct db *db, struct bucket_summary *bucket, struct view *view)
{
    /* A fault elsewhere in the same machine code may be another bug. */
    enum likeness likeness = LIKENESS_UNKNOWN;
    TRY(db_likeness_to_founder(db, bucket->id, view->report, &likeness));
    if (likeness == LIKENESS_DIFFERENT)
        return NULL;

    view->cause = g_steal_pointer(&bucket->cause);
    view->blame = g_steal_pointer(&bucket->blame);
    view->cause_from = g_steal_pointer(&bucket->cause_from);
    return NULL;
}

static struct error *describe_bucket(struct db *db, struct view *view)
{
    SCOPED(bucket_summary) bucket = {0};
    TRY(db_bucket_summary(db, view->bucket, &bucket));
    view->bucket_count = bucket.count;

    if (!view->cause && bucket.cause)
        TRY(take_cause(db, &bucket, view));
    return db_device_counts(db, view->bucket, &view->bucket_devices);
}

struct error *view_load(struct db *db, const struct report *report, struct view *loaded)
{
    SCOPED(view) view = {.report = report};
    SCOPED(report_row) row = {0};
    TRY(db_report_row(db, report->id, &row));
    TRY(db_load_known_findings(db, report, &view.findings));
    TRY(db_likely_duplicates(db, report->id, &view.likely_duplicates));

    view.bucket = g_steal_pointer(&row.bucket);
    view.kind = g_steal_pointer(&row.kind);
    view.title = g_steal_pointer(&row.title);
    describe_fault(&view);
    describe_trace(&view);
    describe_findings(&view);
    TRY(describe_bucket(db, &view));

    *loaded = TAKE(view);
    return NULL;
}

void view_clear(struct view *view)
{
    shape_clear(&view_shape, view);
    view_reproducer_clear(&view->reproducer);
    device_counts_clear(&view->bucket_devices);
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
    json_object_update_new(json, place_to_json(findings->twin ?: report, &findings->diagnosis));
    set_list(json, "frames", &frame_shape, &report_stack(report)->frames);
    set_list(json, "python_frames", &frame_shape, &report_stack(report)->python_frames);
    set_list(json, "replays", &replay_shape, &findings->replays.rows);
    json_object_set_new(json, "driver_changes", driver_changes_to_json(report, findings));
    set_list(json, "bucket_devices", &device_count_shape, &view->bucket_devices.rows);
    set_list(json, "export_checks", &export_check_shape, &findings->checks.rows);
    json_object_set_new(json, "diagnosis",
                        findings->diagnosis.cause
                            ? shape_to_json(&diagnosis_shape, &findings->diagnosis, EVERY_FIELD)
                            : json_null());
    json_object_set_new(json, "reproducer", view_reproducer_to_json(view));

    set_list(json, "environment", &pair_shape, &report->trace->environment);
    json_object_update_missing_new(json, shape_to_json(&report_shape, report, EVERY_FIELD));
    return json;
}
