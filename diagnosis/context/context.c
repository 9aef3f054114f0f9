#include "diagnosis/context/context.h"

#include "core/model/exactness.h"
#include "runner/apis/checker.h"
#include "runner/source_target.h"
#include "source/clang/reader.h"

/* The text that a function's own `format, ...` give. */
#define FORMATTED(format)                                                                          \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *formatted = g_strdup_vprintf(format, arguments);                                     \
        va_end(arguments);                                                                         \
        formatted;                                                                                 \
    })

static const struct replay *reproducing_row(const struct replay_table *replays,
                                            const struct device *device)
{
    FOR_EACH (row, replays->rows) {
        if (row->outcome == OUTCOME_REPRODUCED && g_strcmp0(row->device, device->name) == 0)
            return row;
    }
    return NULL;
}

/* Showing the fault counts most, then being like the report's own device. */
static int rank_device(const struct diagnosis_request *request, const struct device *device)
{
    const struct device_info *captured = &request->report->device;
    bool is_same_driver = g_strcmp0(driver_name(&device->info), driver_name(captured)) == 0;
    bool is_default = g_strcmp0(driver_name(&device->info), "PoCL") == 0;
    bool only_checks =
        device_is_checker(device) && !api_checkers[device->api]->faults_like_a_device;
    if (device->problem || (only_checks && !is_same_driver))
        return 0;

    bool reproduces = reproducing_row(request->replays, device) != NULL;
    return 1 + is_default + 2 * is_same_driver + 4 * device_has_driver(device, captured) +
           8 * reproduces;
}

static void choose_devices(struct diagnosis_context *context,
                           const struct diagnosis_request *request)
{
    int best = 0;
    FOR_EACH (device, request->devices->devices) {
        int rank = rank_device(request, device);
        if (rank > best) {
            best = rank;
            context->device = device;
        }
    }

    context->replays = request->replays;
    context->devices = request->devices;
    context->checker = devices_checker(request->devices);
    if (context->device)
        context->row = reproducing_row(request->replays, context->device);
}

static void free_fields(void *fields)
{
    field_list_clear(fields);
    g_free(fields);
}

struct diagnosis_context diagnosis_context_new(const struct diagnosis_request *request)
{
    const struct report *report = request->report;
    struct diagnosis_context context = {
        .report = report,
        .trace = report->trace,
        .fault = &report->fault,
        .model = model_new(report->trace),
        .target = g_new(struct source_target, 1),
        .listener = request->listener,
        .replayed = trace_copy(report->trace),
        .fields = g_hash_table_new_full(NULL, NULL, NULL, free_fields),
        .phrases = g_ptr_array_new_with_free_func(g_free),
    };
    if (request->devices && request->replays)
        choose_devices(&context, request);

    /* Another driver's macros would show another program than the one that failed. */
    bool is_alike = context.device && g_strcmp0(driver_name(&context.device->info),
                                                driver_name(&report->device)) == 0;
    *context.target =
        source_target_for(is_alike ? context.device : NULL, &report->device, report->trusted);
    context.reader = request->reads_tokens_only
                         ? source_reader_new(context.model)
                         : compiling_reader_new(context.model, context.target);
    context_set_call(&context, report_call(report));
    return context;
}

void diagnosis_context_clear(struct diagnosis_context *context)
{
    g_datalist_clear(&context->kept);
    launch_clear(&context->launch);
    source_clear(&context->source);
    source_reader_free(context->reader);
    source_target_clear(context->target);
    g_free(context->target);
    model_free(context->model);
    trace_free(context->replayed);
    g_free(context->findings.items);
    diagnosis_clear(&context->diagnosis);
    g_ptr_array_unref(context->phrases);
    g_hash_table_unref(context->fields);
}

void context_set_call(struct diagnosis_context *context, const struct call *call)
{
    launch_clear(&context->launch);
    source_clear(&context->source);

    context->call = call;
    if (context_launch(context, call, &context->launch))
        context->source =
            source_of_place(context->trace, context->launch.program, context_file(context));
}

const char *context_file(const struct diagnosis_context *context)
{
    return context->file_program == context->launch.program ? context->file : NULL;
}

int context_take_line(struct diagnosis_context *context, const struct frame *frame)
{
    uint32_t program = context->launch.program;
    if (model_made_with(context->model, program, MEANS_SOURCES)->kind != VALUE_NULL)
        return frame->line;
    if (!frame->file)
        return 0;

    context->file = phrase(context, "%s", frame->file);
    context->file_program = program;
    source_clear(&context->source);
    context->source = source_of_place(context->trace, program, context->file);
    return frame->line;
}

struct detour context_detour(struct diagnosis_context *context, const struct call *call)
{
    struct detour detour = {context, context->call, TAKE(context->launch), TAKE(context->source)};
    context_set_call(context, call);
    context->detours++;
    return detour;
}

void detour_clear(struct detour *detour)
{
    struct diagnosis_context *context = detour->context;
    context_set_call(context, NULL);
    context->call = detour->call;
    context->launch = detour->launch;
    context->source = detour->source;
    context->detours--;
}

bool is_about_launch(const struct diagnosis_context *context)
{
    return context->launch.call && call_has(context->launch.call, EFFECT_LAUNCH);
}

bool is_kernel_fault(const struct diagnosis_context *context)
{
    return context->fault->place == PLACE_KERNEL && is_about_launch(context);
}

bool another_driver_faults(const struct diagnosis_context *context)
{
    FOR_EACH (row, context->replays->rows) {
        if (row->outcome == OUTCOME_REPRODUCED &&
            g_strcmp0(row->driver, driver_name(&context->device->info)) != 0)
            return true;
    }
    return false;
}

/* ---- The model and the source together */

static void split_arguments(const struct diagnosis_context *context, struct launch *launch)
{
    struct field_list *fields = g_hash_table_lookup(context->fields, launch->call);
    if (!fields) {
        fields = g_new(struct field_list, 1);
        *fields = api_sources[trace_api(context->trace)]->find_fields(context->model, launch);
        fields_take_values(fields, context->model, launch);
        g_hash_table_insert(context->fields, (void *)launch->call, fields);
    }

    g_free(TAKE(launch->arguments).items);
    FOR_EACH (field, *fields)
        *list_add(&launch->arguments) =
            (struct launch_argument){true, &field->value, field->size, launch->call};
}

const struct argument_field *launch_field(const struct diagnosis_context *context,
                                          const struct launch *launch, size_t index)
{
    const struct field_list *fields = g_hash_table_lookup(context->fields, launch->call);
    return fields && index < fields->count ? &fields->items[index] : NULL;
}

bool context_launch(const struct diagnosis_context *context, const struct call *call,
                    struct launch *launch)
{
    static const struct value none;
    if (!model_launch(context->model, call, launch))
        return false;
    if (api_sources[trace_api(context->trace)]->find_fields) {
        split_arguments(context, launch);
        return true;
    }

    const struct source_function *kernel =
        kernel_function(context->reader, launch->kernel, &launch->program);
    while (function_parameter(kernel, launch->arguments.count))
        list_add(&launch->arguments)->value = &none;
    return true;
}

const struct source_parameter *launch_parameter(const struct diagnosis_context *context,
                                                const struct launch *launch, size_t index)
{
    static const struct source_parameter unknown = {.name = ""};
    const struct argument_field *field = launch_field(context, launch, index);
    if (field)
        return &field->parameter;

    const struct source_function *kernel = kernel_function(context->reader, launch->kernel, NULL);
    return function_parameter(kernel, index) ?: &unknown;
}

const struct source_type *bound_type(const struct diagnosis_context *context,
                                     const struct launch_argument *argument)
{
    const struct launch *launch = &context->launch;
    return &launch_parameter(context, launch, argument - launch->arguments.items)->type;
}

uint32_t bound_object(const struct diagnosis_context *context,
                      const struct launch_argument *argument)
{
    const struct launch *launch = &context->launch;
    return argument_object(argument,
                           launch_parameter(context, launch, argument - launch->arguments.items));
}

static uint64_t pointer_offset(const struct launch_argument *argument)
{
    return argument->value->kind == VALUE_POINTER ? argument->value->number : 0;
}

uint64_t bound_offset(const struct diagnosis_context *context,
                      const struct launch_argument *argument)
{
    return model_object(context->model, bound_object(context, argument))->offset +
           pointer_offset(argument);
}

uint64_t bound_size(const struct diagnosis_context *context, const struct launch_argument *argument)
{
    uint64_t size = memory_size(context, bound_object(context, argument));
    return size - MIN(size, pointer_offset(argument));
}

const struct device *standing_checker(const struct diagnosis_context *context)
{
    const struct device *checker = context->checker;
    return checker && api_checkers[checker->api]->faults_like_a_device ? checker : NULL;
}

bool facts_are_sure(const struct diagnosis_context *context, uint32_t program)
{
    const struct source_facts *facts = program_facts(context->reader, program);
    if (!facts || facts->is_compiled)
        return facts != NULL;

    SCOPED(source) source = program_source(context->trace, program);
    return !g_regex_match_simple("#\\s*if|overloadable", source.text, G_REGEX_RAW, 0);
}

bool has_form(const struct diagnosis_context *context, uint32_t object, enum memory_form form)
{
    return model_object(context->model, object)->form == form;
}

uint64_t memory_size(const struct diagnosis_context *context, uint32_t object)
{
    return has_form(context, object, FORM_IMAGE) ? 0 : model_object(context->model, object)->size;
}

bool has_call(const struct trace *trace, unsigned effects)
{
    FOR_EACH (call, trace->calls) {
        if (call_has(*call, effects))
            return true;
    }
    return false;
}

bool is_data_exact(const struct diagnosis_context *context)
{
    FOR_EACH (call, context->trace->calls) {
        if (call_exactness(*call) != DATA_EXACT)
            return false;
    }
    return true;
}

/* ---- Findings */

const char *keep(struct diagnosis_context *context, char *text)
{
    g_ptr_array_add(context->phrases, text);
    return text;
}

const char *phrase(struct diagnosis_context *context, const char *format, ...)
{
    return keep(context, FORMATTED(format));
}

void add_evidence(struct diagnosis_context *context, const char *format, ...)
{
    g_autofree char *sentence = FORMATTED(format);
    if (!string_list_has(&context->diagnosis.evidence, sentence))
        string_list_add(&context->diagnosis.evidence, "%s", sentence);
}

bool conclude(struct diagnosis_context *context, enum certainty certainty, const char *format, ...)
{
    *list_add(&context->findings) =
        (struct rule_finding){context->rule, keep(context, FORMATTED(format)), certainty};
    return !context->wants_all;
}

void announce(const struct diagnosis_context *context, const char *format, ...)
{
    g_autofree char *step = FORMATTED(format);
    if (context->listener)
        context->listener(step);
}
