#include "export/prose/trace_account.h"

#include "core/trace/call_text.h"
#include "export/listing/api_export.h"
#include "source/text/arguments.h"
#include "source/text/reader.h"

enum {
    LINES_AROUND_FAULT = 4,
    SOURCE_LINES = 60,
    LAST_CALLS = 10,
    MOST_ARGUMENTS = 64,
};

static void add_source_lines(struct document *document, const struct source *source, int first,
                             int last, int marked)
{
    SCOPED(string_list) lines = source_listing(source, first, last, marked);
    document_begin(document, BLOCK_LINES, "the kernel's source");
    document_add_all(document, &lines);
}

static void add_arguments(struct document *document, const struct model *model,
                          const struct launch *launch, const struct source_function *function)
{
    size_t count = MAX(launch->arguments.count, function ? function->parameters.count : 0);
    if (count == 0)
        return;

    document_begin(document, BLOCK_TABLE, "the kernel's arguments")->columns = 2;
    document_add(document, "Argument");
    document_add(document, "Value");

    for (size_t i = 0; i < MIN(count, MOST_ARGUMENTS); i++) {
        const struct source_parameter *parameter = function_parameter(function, i);
        const char *type = parameter ? parameter->type.written : "";
        g_autofree char *value = argument_text(model, launch, i, parameter);

        if (parameter)
            document_add(document, "%s%s%s", type, g_str_has_suffix(type, "*") ? "" : " ",
                         parameter->name);
        else
            document_add(document, "%zu", i);
        document_add(document, "%s", value);
    }
}

static void add_faulting_line(struct document *document, const struct trace *trace,
                              const struct diagnosis *diagnosis)
{
    SCOPED(source) source = source_of_place(trace, diagnosis->program, diagnosis->file);
    int line = diagnosis->line;
    if (!source.text || line <= 0 || line >= INT_MAX - LINES_AROUND_FAULT)
        return;

    const char *path = NULL;
    source_origin(&source, line, &path);
    if (!path)
        document_prose(document, "The lines are those of the text that the driver was given:");
    add_source_lines(document, &source, line - LINES_AROUND_FAULT, line + LINES_AROUND_FAULT, line);
}

void account_for_launch(struct document *document, const struct report *report,
                        const struct diagnosis *diagnosis)
{
    const struct call *call = diagnosed_call(report, diagnosis);
    AUTO(model) model = model_new(report->trace);
    AUTO(source_reader) reader = source_reader_new(model);
    SCOPED(launch) launch = {0};
    if (call && call_has(call, EFFECT_LAUNCH) && model_launch(model, call, &launch)) {
        const struct source_function *function =
            kernel_function(reader, launch.kernel, &launch.program);
        g_autofree char *range = launch_range_text(&launch);
        g_autofree char *options = model_options(model, launch.program);

        document_heading(document, "The application's launch");
        document_begin(document, BLOCK_FACTS, "the launch");
        document_add_fact(document, "Kernel", launch.name);
        document_add_fact(document, api_exports[trace_api(report->trace)]->range_word, range);
        document_add_fact(document, "Options", options);
        add_arguments(document, model, &launch, function);
    }
    add_faulting_line(document, report->trace, diagnosis);
}

void account_for_source(struct document *document, const struct trace *trace,
                        const struct fault *fault)
{
    const struct call *call = trace_call(trace, fault->call_number);
    if (!call)
        return;

    AUTO(model) model = model_new(trace);
    AUTO(source_reader) reader = source_reader_new(model);
    uint32_t kernel = call_value(call, MEANS_KERNEL)->object;
    uint32_t program = call_value(call, MEANS_PROGRAM)->object;
    const struct source_function *function =
        kernel ? kernel_function(reader, kernel, &program) : NULL;
    SCOPED(source) source = program_source(trace, program);
    if (!source.text)
        return;

    g_autofree char *line_too_many = source_line(&source, SOURCE_LINES + 1);
    bool is_long = line_too_many != NULL;
    int first = function && is_long ? MAX(function->line, 1) : 1;
    document_prose(document, is_long ? "This is part of the source:" : "This is the source:");
    add_source_lines(document, &source, first, first + SOURCE_LINES - 1, 0);
}

void account_for_last_calls(struct document *document, const struct report *report)
{
    const struct trace *trace = report->trace;
    const struct call *at_fault = report_call(report);
    size_t end = at_fault ? trace_call_index(trace, at_fault->began) + 1 : trace->calls.count;
    if (end == 0)
        return;

    document_prose(document, "These %s calls came last:", api_models[trace_api(trace)]->name);
    document_begin(document, BLOCK_LINES, "the last calls");
    AUTO(model) model = model_new(trace);
    AUTO(source_reader) reader = source_reader_new(model);
    for (size_t i = end - MIN(end, LAST_CALLS); i < end; i++) {
        g_autofree char *text = typed_call_text(reader, trace, trace->calls.items[i]);
        document_add(document, "%s", text);
    }
}
