#include "view/calls.h"

#include "core/report/frames.h"
#include "source/text/arguments.h"
#include "source/text/reader.h"
#include "source/text/typed_values.h"

enum {
    PREVIEW_NUMBERS = 6
};

/* clang-format off */
SHAPE(view_call,
      FIELD(view_call, number),
      FIELD(view_call, thread),
      FIELD(view_call, text),
      FIELD(view_call, site),
      FIELD(view_call, in_flight));

SHAPE(view_argument,
      FIELD(view_argument, name),
      FIELD(view_argument, type),
      FIELD(view_argument, value),
      FIELD(view_argument, contents));

SHAPE(view_launch,
      FIELD(view_launch, kernel),
      FIELD(view_launch, range),
      LIST_FIELD(view_launch, arguments, view_argument));

SHAPE(view_data,
      FIELD(view_data, exact),
      FIELD(view_data, inexact),
      FIELD(view_data, read_late),
      FIELD(view_data, missing));
/* clang-format on */

struct view_call view_call_of(const struct trace *trace, struct source_reader *reader,
                              const struct call *call)
{
    if (!call)
        return (struct view_call){0};

    return (struct view_call){
        .number = call->began,
        .thread = call->thread,
        .text = typed_call_text(reader, trace, call),
        .site = site_text(trace_site(trace, call)),
        .in_flight = call->ended == 0,
    };
}

/* The host memory that a call reads, or NULL. */
static const struct value *upload_of(const struct call *call)
{
    int position = api_find_role(call->id, ROLE_READ_POINTER);
    if (position == API_NONE || call->arguments[position].kind != VALUE_POINTER)
        return NULL;
    return &call->arguments[position];
}

static const struct value *last_upload(const struct trace *trace, const struct call *before,
                                       uint32_t object)
{
    for (size_t i = trace_call_index(trace, before->began); object && i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (upload_of(call) && (call_makes(call, object) || call_uses(call, object)))
            return upload_of(call);
    }
    return NULL;
}

/* A vector or a struct is shown whole, however many numbers it has. */
static size_t preview_count(const struct source_type *type)
{
    struct number_type number;
    size_t numbers = type_number(type, &number) ? (size_t)number.width : type->members.count;
    return numbers > 0 && numbers < PREVIEW_NUMBERS ? PREVIEW_NUMBERS / numbers : 1;
}

static char *preview(const struct value *upload, const struct source_type *type)
{
    if (upload->exactness == DATA_MISSING)
        return g_strdup("not recorded");

    size_t count = MIN(upload->size / type->size, preview_count(type));
    g_autofree char *start = g_malloc0(count * type->size + 1);
    if (value_byte_count(upload) > 0)
        memcpy(start, g_bytes_get_data(upload->bytes, NULL),
               MIN(value_byte_count(upload), count * type->size));

    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *element = value_in_type(type, start + i * type->size);
        g_string_append_printf(text, "%s%s", i ? ", " : "", element);
    }
    if (upload->size / type->size > count)
        g_string_append(text, ", ...");
    if (upload->exactness != DATA_EXACT)
        g_string_append_printf(text, " (%s)", exactness_names[upload->exactness]);
    return g_string_free(text, FALSE);
}

static char *contents_text(const struct trace *trace, const struct launch *launch, size_t index,
                           const struct source_parameter *parameter)
{
    if (index >= launch->arguments.count)
        return NULL;

    uint32_t object = argument_object(&launch->arguments.items[index], parameter);
    const struct value *upload = last_upload(trace, launch->call, object);
    if (!upload)
        return NULL;

    if (parameter && type_has_values(&parameter->type) && upload->size >= parameter->type.size)
        return preview(upload, &parameter->type);

    static const struct source_type byte = {.number = "uchar", .size = 1};
    g_autofree char *bytes = preview(upload, &byte);
    return g_strconcat(upload->exactness == DATA_MISSING ? "" : "bytes ", bytes, NULL);
}

struct view_launch view_launch_of(const struct model *model, struct source_reader *reader,
                                  const struct call *call)
{
    struct view_launch view = {0};
    SCOPED(launch) launch = {0};
    if (!model_launch(model, call, &launch))
        return view;

    view.kernel = g_strdup(launch.name);
    if (call_has(call, EFFECT_LAUNCH))
        view.range = launch_range_text(&launch);

    const struct source_function *function = kernel_function(reader, launch.kernel, NULL);
    size_t count = MAX(launch.arguments.count, function ? function->parameters.count : 0);
    for (size_t i = 0; i < count; i++) {
        const struct source_parameter *parameter = function_parameter(function, i);
        *list_add(&view.arguments) = (struct view_argument){
            .name = parameter ? g_strdup(parameter->name) : NULL,
            .type = parameter ? g_strdup(parameter->type.written) : NULL,
            .value = argument_text(model, &launch, i, parameter),
            .contents = contents_text(model->trace, &launch, i, parameter),
        };
    }
    return view;
}

struct view_data view_data_of(const struct trace *trace)
{
    uint64_t totals[DATA_MISSING + 1] = {0};
    FOR_EACH (call, trace->calls) {
        const struct value *upload = upload_of(*call);
        if (upload)
            totals[upload->exactness] += upload->size;
    }

    return (struct view_data){
        .exact = totals[DATA_EXACT],
        .inexact = totals[DATA_INEXACT],
        .read_late = totals[DATA_READ_LATE],
        .missing = totals[DATA_MISSING],
    };
}
