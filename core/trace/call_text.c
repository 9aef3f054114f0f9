#include "core/trace/call_text.h"

#include <inttypes.h>

#include "core/trace/api_model.h"

enum {
    LONGEST_STRING = 120,
    LONGEST_BYTES = 16,
    LONGEST_LIST = 12,
};

char *object_text(const struct trace *trace, uint32_t object)
{
    return g_strdup_printf("%s%" PRIu32,
                           object_word(trace_api(trace), trace_object_kind(trace, object)), object);
}

char *status_text(int status)
{
    const char *name = status_name(status);
    return name ? g_strdup_printf("%s (%d)", name, status) : g_strdup_printf("error %d", status);
}

static void append_owned(GString *text, char *piece)
{
    g_string_append(text, piece);
    g_free(piece);
}

static void append_bytes(GString *text, const struct value *value, enum api_role role)
{
    size_t size = value_byte_count(value);
    if (role == ROLE_STRING) {
        g_autofree char *string = value_text(value);
        g_autofree char *escaped = g_strescape(string, NULL);
        g_string_append_printf(text, "\"%.*s%s\"", LONGEST_STRING, escaped,
                               strlen(escaped) > LONGEST_STRING ? "..." : "");
    } else if (size == 0 || size > LONGEST_BYTES || value->exactness == DATA_MISSING) {
        g_string_append_printf(text, "<%zu bytes>", size);
    } else {
        const uint8_t *data = g_bytes_get_data(value->bytes, NULL);
        for (size_t i = 0; i < size; i++)
            g_string_append_printf(text, "%c%02x", i ? ' ' : '<', data[i]);
        g_string_append_c(text, '>');
    }
}

char *untyped_bytes_text(const struct value *value)
{
    GString *text = g_string_new(NULL);
    append_bytes(text, value, ROLE_BYTES);
    return g_string_free(text, FALSE);
}

static enum api_constants item_constants(enum api_role role, size_t index)
{
    bool is_name = role == ROLE_IMAGE_FORMAT || (role == ROLE_IMAGE_DESC && index == IMAGE_TYPE) ||
                   (role == ROLE_PROPERTIES && index % 2 == 0);
    return is_name ? CONSTANTS_ENUM : CONSTANTS_NONE;
}

static void append_value(GString *text, const struct trace *trace, const struct value *value,
                         enum api_role role, enum api_constants constants);

static bool append_typed(GString *text, const struct argument_types *types, size_t index,
                         const struct value *value)
{
    g_autofree char *typed = types ? types->text(types->context, index, value) : NULL;
    g_string_append(text, typed ?: "");
    return typed != NULL;
}

static void append_list(GString *text, const struct trace *trace, const struct value *value,
                        enum api_role role, const struct argument_types *types)
{
    g_string_append_c(text, '{');
    for (size_t i = 0; i < MIN(value->list.count, LONGEST_LIST); i++) {
        g_string_append(text, i ? ", " : "");
        if (!append_typed(text, types, i, &value->list.items[i]))
            append_value(text, trace, &value->list.items[i], role, item_constants(role, i));
    }
    g_string_append(text, value->list.count > LONGEST_LIST ? ", ...}" : "}");
}

static void append_value(GString *text, const struct trace *trace, const struct value *value,
                         enum api_role role, enum api_constants constants)
{
    if (value->object) {
        bool is_address = role == ROLE_NEW_HANDLE || role == ROLE_KERNEL_ARGUMENT;
        g_string_append(text, is_address ? "&" : "");
        append_owned(text, object_text(trace, value->object));
        if (value->kind == VALUE_POINTER && value->number)
            g_string_append_printf(text, " + %" PRIu64, value->number);
    } else if (value->kind == VALUE_NUMBER) {
        append_owned(text, api_models[trace_api(trace)]->constant_text(constants, value->number));
    } else if (value->kind == VALUE_BYTES) {
        append_bytes(text, value, role);
    } else if (value->kind == VALUE_LIST) {
        append_list(text, trace, value, role, NULL);
    } else if (value->kind == VALUE_WILD) {
        g_string_append_printf(text, "%#" PRIx64, value->number);
    } else {
        g_string_append(text, value->kind == VALUE_OUTPUT ? "&out" : "NULL");
    }
}

static void append_argument(GString *text, const struct trace *trace, const struct call *call,
                            int position, const struct argument_types *types)
{
    const struct api_parameter *parameter = &call_api(call)->parameters[position];
    const struct value *value = &call->arguments[position];
    if (parameter->meaning == MEANS_ARGUMENTS && value->kind == VALUE_LIST)
        return append_list(text, trace, value, parameter->role, types);

    if (parameter->meaning == MEANS_ARGUMENT &&
        append_typed(text, types, call_value(call, MEANS_ARGUMENT_INDEX)->number, value))
        return;

    append_value(text, trace, value, parameter->role, parameter->constants);
}

char *call_argument_text(const struct trace *trace, const struct call *call, int position)
{
    GString *text = g_string_new(NULL);
    append_argument(text, trace, call, position, NULL);
    return g_string_free(text, FALSE);
}

char *call_text_with_types(const struct trace *trace, const struct call *call,
                           const struct argument_types *types)
{
    const struct api_call *api = call_api(call);
    GString *text = g_string_new(api->name);

    g_string_append_c(text, '(');
    for (int i = 0; i < api->parameter_count; i++) {
        if (api->parameters[i].role == ROLE_STATUS)
            continue;
        g_string_append(text, i ? ", " : "");
        append_argument(text, trace, call, i, types);
    }
    g_string_append_c(text, ')');

    if (call->status != 0 || call->result.object) {
        g_string_append(text, " = ");
        append_owned(text, call->status ? status_text(call->status)
                                        : object_text(trace, call->result.object));
    }
    if (call->repeats)
        g_string_append_printf(text, ", %" PRIu64 " times", call->repeats + 1);
    return g_string_free(text, FALSE);
}

char *call_text(const struct trace *trace, const struct call *call)
{
    return call_text_with_types(trace, call, NULL);
}
