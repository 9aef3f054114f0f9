#include "core/trace/codec.h"

#include "core/trace/api_model.h"
#include "core/trace/check.h"
#include "core/trace/value_codec.h"

/* The plain fields. Calls, objects, sites and headers each get a line of their own. */
/* clang-format off */
static SHAPE(trace,
             FIELD(trace, calls_before),
             LIST_FIELD(trace, environment, pair),
             LIST_FIELD(trace, changes, host_change),
             LIST_FIELD(trace, excerpts, excerpt));

static SHAPE(header,
             FIELD(header, program),
             FIELD(header, includer),
             FIELD(header, operand),
             FIELD(header, path));

static SHAPE(call,
             FIELD(call, began),
             FIELD(call, ended),
             FIELD(call, repeats),
             FIELD(call, thread),
             FIELD(call, callback),
             FIELD(call, site),
             FIELD(call, status),
             FIELD(call, restores),
             FIELD(call, is_added));
/* clang-format on */

GHashTable *blob_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

void packed_trace_clear(struct packed_trace *packed)
{
    g_clear_pointer(&packed->lines, g_bytes_unref);
    g_clear_pointer(&packed->blobs, g_hash_table_unref);
}

/* ---- Packing */

static void add_line(GString *lines, json_t *line)
{
    json_append(lines, line);
    g_string_append_c(lines, '\n');
    json_decref(line);
}

static int format_needed(const struct trace *trace)
{
    int format = 1;
    FOR_EACH (call, trace->calls) {
        const struct api_model *api = call_api_model(*call);
        if (api->trace_format)
            format = MAX(format, api->trace_format(*call));
    }
    return format;
}

static json_t *opening_line(const struct trace *trace)
{
    g_autofree char *api = g_ascii_strdown(api_models[trace_api(trace)]->name, -1);
    json_t *line = json_pack("{si ss}", "format", format_needed(trace), "api", api);
    json_object_update_new(line, shape_to_json(&trace_shape, trace, SET_FIELDS));
    return line;
}

static json_t *header_line(const struct header *header, struct blob_writer *writer)
{
    json_t *fields = shape_to_json(&header_shape, header, SET_FIELDS);
    bytes_to_json(header->text, writer, fields);
    return json_pack("{so}", "header", fields);
}

static json_t *call_line(const struct call *call, struct blob_writer *writer)
{
    const struct api_call *api = call_api(call);
    json_t *arguments = json_object();
    for (int i = 0; i < api->parameter_count; i++) {
        if (call->arguments[i].kind != VALUE_NULL)
            json_object_set_new(arguments, api->parameters[i].name,
                                value_to_json(&call->arguments[i], writer));
    }

    json_t *line = json_pack("{ss}", "call", api->name);
    json_object_update_new(line, shape_to_json(&call_shape, call, SET_FIELDS));
    json_object_set_new(line, "arguments", arguments);
    if (call->result.kind != VALUE_NULL)
        json_object_set_new(line, "result", value_to_json(&call->result, writer));
    return line;
}

struct packed_trace trace_pack(const struct trace *trace)
{
    g_autoptr(GHashTable) digests = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct blob_writer writer = {blob_table_new(), digests};
    GString *lines = g_string_new(NULL);

    add_line(lines, opening_line(trace));
    FOR_EACH (object, trace->objects)
        add_line(lines,
                 json_pack("{so}", "object", shape_to_json(&object_shape, object, SET_FIELDS)));
    FOR_EACH (site, trace->sites)
        add_line(lines, json_pack("{so}", "site", shape_to_json(&stack_shape, site, SET_FIELDS)));
    FOR_EACH (header, trace->headers)
        add_line(lines, header_line(header, &writer));
    FOR_EACH (call, trace->calls)
        add_line(lines, call_line(*call, &writer));

    return (struct packed_trace){g_string_free_to_bytes(lines), writer.blobs};
}

/* ---- Unpacking */

static bool is_known_api(const char *name)
{
    for (int api = 0; api < API_ID_COUNT; api++) {
        if (g_ascii_strcasecmp(api_models[api]->name, name) == 0)
            return true;
    }
    return false;
}

static struct error *read_opening(const json_t *line, struct trace *trace)
{
    json_int_t format = json_integer_value(json_object_get(line, "format"));
    const char *api = json_string_value(json_object_get(line, "api"));
    if (format < 1 || !api)
        return error_new(ERROR_INVALID, "it names no format and API");
    if (format > TRACE_FORMAT || !is_known_api(api))
        return error_new(ERROR_TOO_NEW, "a newer crashtool wrote it; upgrade to read it");
    return shape_from_json(&trace_shape, line, trace);
}

static struct error *read_header(const json_t *fields, GHashTable *blobs, struct header *header)
{
    TRY(shape_from_json(&header_shape, fields, header));
    TRY(bytes_from_json(fields, blobs, &header->text));
    if (!header->operand || !header->path || !header->text)
        return error_new(ERROR_INVALID, "a header lacks its operand, path or text");
    return NULL;
}

static struct error *read_call(const json_t *line, GHashTable *blobs, struct trace *trace)
{
    int id = api_find_call(json_string_value(json_object_get(line, "call")));
    if (id == API_NONE)
        return error_new(ERROR_INVALID, "a call that this version does not know");

    struct call *call = call_new(id);
    *list_add(&trace->calls) = call;
    TRY(shape_from_json(&call_shape, line, call));

    const json_t *arguments = json_object_get(line, "arguments");
    for (int i = 0; i < api_calls[id].parameter_count; i++) {
        const json_t *argument = json_object_get(arguments, api_calls[id].parameters[i].name);
        TRY(value_from_json(argument, blobs, &call->arguments[i]));
    }
    return value_from_json(json_object_get(line, "result"), blobs, &call->result);
}

static struct error *read_entry(const json_t *line, GHashTable *blobs, struct trace *trace)
{
    if (json_object_get(line, "call"))
        return read_call(line, blobs, trace);

    const json_t *object = json_object_get(line, "object");
    if (object)
        return shape_from_json(&object_shape, object, list_add(&trace->objects));

    const json_t *site = json_object_get(line, "site");
    if (site)
        return shape_from_json(&stack_shape, site, list_add(&trace->sites));

    const json_t *header = json_object_get(line, "header");
    if (header)
        return read_header(header, blobs, list_add(&trace->headers));
    return error_new(ERROR_INVALID, "neither a call, an object, a site nor a header");
}

static struct error *read_line(const char *text, size_t length, size_t number, GHashTable *blobs,
                               struct trace *trace)
{
    AUTO_JSON line = NULL;
    TRY(json_parse(text, length, &line));
    return number == 1 ? read_opening(line, trace) : read_entry(line, blobs, trace);
}

/* Done before any line is parsed, so that a trace past the limits costs no memory. */
static struct error *check_lines(const char *text, size_t size)
{
    if (size == 0 || text[size - 1] != '\n')
        return error_new(ERROR_INVALID, "the trace is cut short");

    size_t count = 0;
    for (const char *line = text; line < text + size;) {
        const char *end = rawmemchr(line, '\n');
        if (end - line > TRACE_LINE_LIMIT)
            return error_new(ERROR_TOO_LARGE, "a line of the trace is past the limit of %d bytes",
                             TRACE_LINE_LIMIT);
        if (++count > TRACE_ENTRY_LIMIT)
            return error_new(ERROR_TOO_LARGE, "the trace is past the limit of %d lines",
                             TRACE_ENTRY_LIMIT);
        line = end + 1;
    }
    return NULL;
}

struct error *trace_unpack(const struct packed_trace *packed, struct trace **unpacked)
{
    size_t size;
    const char *text = g_bytes_get_data(packed->lines, &size);
    TRY(check_lines(text, size));

    AUTO(trace) trace = trace_new();
    size_t number = 1;
    for (const char *line = text; line < text + size; number++) {
        const char *end = rawmemchr(line, '\n');
        TRY(error_wrap(read_line(line, end - line, number, packed->blobs, trace),
                       "line %zu of the trace", number));
        line = end + 1;
    }

    TRY(trace_check(trace));
    *unpacked = g_steal_pointer(&trace);
    return NULL;
}
