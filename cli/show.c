#include <inttypes.h>

#include "cli/findings_output.h"
#include "cli/output.h"
#include "cli/times.h"
#include "cli/verb.h"
#include "core/model/program.h"
#include "core/outbox/outbox.h"
#include "core/report/focus.h"
#include "core/report/frames.h"
#include "view/view.h"

enum {
    SOURCE_LINES = 30,
    LINES_BEFORE_FAULT = 8,
    SHORT_CALLS = 8,
    SHORT_DEVICES = 5,
};

static gboolean everything;

static const GOptionEntry options[] = {
    OPTION_FLAG("all", 'a', &everything, "every thread unfolded, whole sources, and the modules"),
    OPTIONS_END,
};

static void print_fact(const char *label, const char *text)
{
    if (text && *text)
        print_line("%-9s %s", label, text);
}

static void print_facts(const char *label, const struct string_list *texts)
{
    FOR_EACH (text, *texts)
        print_fact(text == texts->items ? label : "", *text);
}

static void print_indented(const struct string_list *lines)
{
    FOR_EACH (line, *lines)
        print_line("  %s", *line);
}

static void print_fault(const struct view *view)
{
    const struct fault *fault = &view->report->fault;
    print_line("%s\n", view->title);
    print_fact("Cause", view->cause);
    print_fact("Blame", view->blame);
    if (view->cause_from)
        print_line("%-9s report %s, %s", "From", view->cause_from,
                   view->findings.twin ? "which is the same crash" : "in the same bucket");
    print_fact("Fault", view->summary);
    print_fact("", view->place);
    print_fact("Message", fault->message);
    print_facts("Null", &view->null_arguments);
    print_fact("Call", view->call_at_fault.text ? view->call_at_fault.text : view->call);
    print_fact("Made in", view->call_at_fault.site);
    if (fault->earliest_call_number && !view->findings.diagnosis.line)
        print_fact("", "Or an earlier launch that was still outstanding; a replay tells which.");
    if (focus_would_help(view->report))
        print_line("%-9s were not all kept; to take them: crashtool run --focus %s -- COMMAND",
                   "Inputs", view->report->id);
}

static void print_upload(const struct report *report)
{
    SCOPED(ticket) ticket = {0};
    AUTO(error) missing = outbox_load(report->id, &ticket);
    if (missing || ticket.state == TICKET_DECLINED)
        return;

    print_line("%-9s %s (%s)", "Upload", ticket_state_names[ticket.state],
               ticket.problem ? ticket.problem : or_dash(ticket.settings.server));
    print_fact("Known", ticket.known);
}

static void print_circumstances(const struct view *view)
{
    const struct report *report = view->report;
    g_autofree char *program =
        g_strjoin(" ", report->application.name, report->application.version, NULL);
    g_autofree char *device = g_strjoin(", ", view->driver, report->device.name, NULL);
    g_autofree char *system =
        g_strjoin(", ", report->host.system, report->host.kernel, report->host.processor, NULL);
    g_autofree char *time = time_text(report->time);

    print_fact("Device", report->device.platform ? device : NULL);
    print_fact("Program", program);
    FOR_EACH (annotation, report->application.annotations)
        print_line("%-9s %s: %s", "", or_dash(annotation->name), or_dash(annotation->value));
    print_fact("System", system);
    FOR_EACH (setting, report->trace->environment)
        print_line("%-9s %s=%s", "Setting", setting->name, setting->value);
    print_line("%-9s %s, %s %s, in bucket %s", "Report", report->id,
               report_origin_names[report->origin], time, view->bucket);
    print_upload(report);
    print_facts("Like", &view->likely_duplicates);

    g_autofree char *missing = string_list_in_prose(&view->missing);
    print_fact("Missing", missing);
    print_facts("Note", &report->notes);
}

static void print_launch(const struct view_launch *launch)
{
    if (!launch->kernel)
        return;

    print_heading("Kernel %s%s%s", launch->kernel, launch->range ? ": " : "",
                  launch->range ? launch->range : "");
    SCOPED(table) table = table_new("ARGUMENT\tTYPE\tVALUE\tLAST UPLOAD");
    FOR_EACH (argument, launch->arguments) {
        table_add(&table, "%td %s", argument - launch->arguments.items,
                  argument->name ? argument->name : "");
        table_add(&table, "%s", or_dash(argument->type));
        table_add(&table, "%s", argument->value);
        table_add(&table, "%s", argument->contents ? argument->contents : "");
    }
    if (launch->arguments.count > 0)
        table_print(&table, "  ");
}

static void print_threads(const struct view *view)
{
    const struct report *report = view->report;
    if (!everything && view->backtrace.count > 0) {
        print_heading("Backtrace");
        print_indented(&view->backtrace);
    }

    /* A driver's thread says nothing of where the application was, so its threads are shown too. */
    FOR_EACH (thread, report->threads) {
        bool is_faulting = thread == report->threads.items;
        bool adds_news =
            !is_faulting && !stack_user_frame(report_stack(report)) && stack_user_frame(thread);
        if (!everything && !adds_news)
            continue;

        SCOPED(string_list) lines = stack_lines(thread, !everything);
        if (lines.count == 0)
            continue;

        print_heading("Thread %d (%s)%s", thread->thread_id, or_dash(thread->thread_name),
                      is_faulting ? ", at fault" : "");
        print_indented(&lines);
    }
}

static void print_source(const struct view *view, const struct view_program *program)
{
    bool has_options = program->options && *program->options;
    print_heading("Source of program%" PRIu32 "%s%s", program->program,
                  has_options ? ", built with " : "", has_options ? program->options : "");

    g_autofree char *text = g_strchomp(g_strdup(program->source));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    int count = (int)g_strv_length(lines);
    int first = 1;
    if (!everything && count > SOURCE_LINES)
        first = MAX(1, program->fault_line ? program->fault_line - LINES_BEFORE_FAULT
                                           : program->kernel_line);
    int last = everything ? count : MIN(count, first + SOURCE_LINES - 1);

    SCOPED(source) source = view_source(view, program->program);
    SCOPED(string_list) listing = source_listing(&source, first, last, program->fault_line);
    FOR_EACH (line, listing)
        print_line("%s", *line);
    if (first > 1 || last < count)
        print_line("  ... of %d lines; --all shows the rest", count);
}

static void print_calls(const struct view *view)
{
    if (view->last_calls.count == 0)
        return;

    g_autofree char *exact = g_format_size_full(view->data.exact, G_FORMAT_SIZE_IEC_UNITS);
    print_heading("Last calls, of %" PRIu64 " with %s of exact data", view->call_count, exact);

    size_t shown = everything ? view->last_calls.count : MIN(view->last_calls.count, SHORT_CALLS);
    for (size_t i = view->last_calls.count - shown; i < view->last_calls.count; i++) {
        const struct view_call *call = &view->last_calls.items[i];
        print_line("%c %s%s", call->number == view->call_at_fault.number ? '>' : ' ', call->text,
                   call->in_flight ? ", in flight" : "");
    }
}

static void print_findings(const struct view *view)
{
    const struct findings *findings = &view->findings;
    print_evidence(&findings->diagnosis);
    print_devices(view->report, findings);
}

static void print_bucket_devices(const struct view *view)
{
    size_t count = view->bucket_devices.rows.count;
    if (view->bucket_count < 2 || count == 0)
        return;

    print_heading("Users' devices, of %" PRId64 " crashes in its bucket", view->bucket_count);
    SCOPED(table) table = table_new("CRASHES\tDRIVER\tDEVICE");
    size_t shown = everything ? count : MIN(count, SHORT_DEVICES);
    for (size_t i = 0; i < shown; i++) {
        const struct device_count *row = &view->bucket_devices.rows.items[i];
        table_add(&table, "%" PRId64, row->count);
        table_add(&table, "%s %s", or_dash(row->driver), row->driver_version ?: "");
        table_add(&table, "%s", or_dash(row->device));
    }
    table_print(&table, "  ");
    if (shown < count)
        print_line("  ... of %zu; --all shows the rest", count);
}

static void print_reproducer(const struct view *view)
{
    const struct reduction *reduction = &view->findings.reduction;
    if (!view->findings.reproducer)
        return;

    print_heading("Reproducer: %" PRIu64 " tokens and %" PRIu64 " calls, faulting in %d of %d runs",
                  reduction->tokens_after, reduction->calls_after, reduction->confirmation.hits,
                  reduction->confirmation.runs);
    print_reproducer_text(&view->reproducer, "  ");
}

static void print_modules(const struct report *report)
{
    print_heading("Modules");
    SCOPED(table) table = table_new("BUILD ID\tPATH");
    FOR_EACH (module, report->modules) {
        table_add(&table, "%s", or_dash(module->build_id));
        table_add(&table, "%s", or_dash(module->path));
    }
    table_print(&table, "  ");
}

static void print_next_step(const struct view *view)
{
    const struct report *report = view->report;
    bool can_replay = report->trace->calls.count > 0 && report->fault.place != PLACE_APPLICATION;
    if (can_replay && !view->findings.diagnosis.cause)
        print_line("\nNext: crashtool triage %s", report->id);
    else
        print_line("\nNext: crashtool export %s --format mail", report->id);
}

static void print_view(const struct view *view)
{
    print_fault(view);
    print_circumstances(view);
    print_launch(&view->launch);
    print_findings(view);
    print_bucket_devices(view);
    print_threads(view);

    bool source_matters = view->kernel || view->report->fault.place == PLACE_COMPILER;
    FOR_EACH (program, view->programs) {
        if (everything ||
            (program == view->programs.items && (source_matters || program->fault_line)))
            print_source(view, program);
    }

    print_calls(view);
    print_reproducer(view);
    if (everything && view->report->modules.count > 0)
        print_modules(view->report);
    print_next_step(view);
}

static struct error *run_show(struct invocation *invocation)
{
    AUTO(report) report = NULL;
    TRY(invocation_load_report(invocation, &report));

    SCOPED(view) view = {0};
    TRY(view_load(invocation->db, report, &view));
    if (invocation->json)
        print_json(view_to_json(&view));
    else
        print_view(&view);
    return NULL;
}

const struct verb verb_show = {
    .name = "show",
    .arguments = "ID",
    .summary = "show all that is known of a report",
    .example = "crashtool show last",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 1,
    .has_json = true,
    .run = run_show,
};
