#include "core/report/anonymous_trace.h"

#include "core/report/api_report.h"

static void hide_in_string(char **text, void *privacy)
{
    g_autofree char *before = *text;
    *text = before ? privacy_hide_names(privacy, before) : NULL;
}

void shape_hide_names(const struct shape *shape, void *value, const struct privacy *privacy)
{
    shape_visit_strings(shape, value, hide_in_string, (void *)privacy);
}

/* ---- Text */

static void hide_in_text_value(struct value *value, const struct privacy *privacy)
{
    FOR_EACH (item, value->list)
        hide_in_text_value(item, privacy);

    g_autofree char *text = value_text(value);
    g_autofree char *hidden = text ? privacy_hide_names(privacy, text) : NULL;
    if (g_strcmp0(text, hidden) != 0)
        value_replace(value, value_string(hidden));
}

/* A comment or a name may run from one of the strings into the next. */
static void hide_in_program(struct call *call, const struct privacy *privacy)
{
    struct value *strings = &call->arguments[api_find_meaning(call->id, MEANS_SOURCES)];
    g_autoptr(GString) source = g_string_new(NULL);
    FOR_EACH (string, strings->list) {
        g_autofree char *text = value_text(string);
        g_string_append(source, text ? text : "");
    }

    g_autofree char *hidden = privacy_hide_names_in_source(privacy, source->str);
    if (strcmp(hidden, source->str) == 0)
        return;

    /* A bad pointer among them may be what the crash is about. */
    FOR_EACH (string, strings->list) {
        if (string->bytes) {
            value_replace(string, value_string(hidden));
            *hidden = '\0';
        }
    }

    int lengths = api_find_role(call->id, ROLE_LENGTHS);
    if (lengths != API_NONE)
        value_clear(&call->arguments[lengths]);
}

/* A file may hold NULs, so it is taken piece by piece. */
static GBytes *hidden_in_file(GBytes *file, const struct privacy *privacy)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(file, &size);
    GString *text = g_string_sized_new(size);
    for (size_t at = 0; at < size;) {
        size_t length = strnlen(data + at, size - at);
        g_autofree char *piece = g_strndup(data + at, length);
        g_autofree char *hidden = privacy_hide_names_in_source(privacy, piece);
        g_string_append(text, hidden);

        at += length + 1;
        if (at <= size)
            g_string_append_c(text, '\0');
    }
    return g_string_free_to_bytes(text);
}

/* The operand must change just as its line does, or the header would no longer be found. */
static void hide_in_header(struct header *header, const struct privacy *privacy)
{
    hide_in_string(&header->path, (void *)privacy);
    hide_in_string(&header->includer, (void *)privacy);
    hide_in_string(&header->operand, (void *)privacy);

    g_autoptr(GBytes) text = header->text;
    header->text = hidden_in_file(text, privacy);
}

/* A binary, or the compiled text that comes beside one. */
static bool holds_module(const struct call *call, int position)
{
    const struct api_parameter *parameter = &call_api(call)->parameters[position];
    return parameter->meaning == MEANS_BINARY ||
           (parameter->role == ROLE_STRING && parameter->meaning == MEANS_NOTHING &&
            api_find_meaning(call->id, MEANS_BINARY) != API_NONE);
}

static bool holds_text(const struct call *call, int parameter)
{
    enum api_role role = call_api(call)->parameters[parameter].role;
    return (role == ROLE_STRING || role == ROLE_STRINGS) && !holds_module(call, parameter);
}

static void hide_in_call(struct call *call, const struct privacy *privacy)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        if (call_api(call)->parameters[i].meaning == MEANS_SOURCES)
            hide_in_program(call, privacy);
        else if (holds_text(call, i))
            hide_in_text_value(&call->arguments[i], privacy);
    }
}

void trace_hide_names(struct trace *trace, const struct privacy *privacy)
{
    FOR_EACH (site, trace->sites)
        shape_hide_names(&stack_shape, site, privacy);
    FOR_EACH (setting, trace->environment)
        hide_in_string(&setting->value, (void *)privacy);
    FOR_EACH (change, trace->changes)
        hide_in_string(&change->value, (void *)privacy);
    FOR_EACH (header, trace->headers)
        hide_in_header(header, privacy);
    FOR_EACH (excerpt, trace->excerpts)
        hide_in_string(&excerpt->path, (void *)privacy);

    for (size_t index = 0; index < trace->calls.count; index++)
        hide_in_call(trace_edit_call(trace, index), privacy);
    trace_hide_names_in_data(trace, privacy);
}

/* ---- Data */

static void hide_in_data_value(struct value *value, const struct privacy *privacy,
                               typeof(privacy_hide_in_bytes) *hide)
{
    FOR_EACH (item, value->list)
        hide_in_data_value(item, privacy, hide);

    GBytes *hidden = value->bytes ? hide(privacy, value->bytes) : NULL;
    if (!hidden)
        return;

    g_bytes_unref(value->bytes);
    value->bytes = hidden;
    if (value->exactness == DATA_EXACT)
        value->exactness = DATA_INEXACT;
}

void trace_hide_names_in_data(struct trace *trace, const struct privacy *privacy)
{
    for (size_t index = 0; index < trace->calls.count; index++) {
        struct call *call = trace_edit_call(trace, index);
        for (int i = 0; i < call_api(call)->parameter_count; i++) {
            typeof(privacy_hide_in_bytes) *own =
                holds_module(call, i) ? api_reports[call_api(call)->api]->hide_in_module : NULL;
            if (!holds_text(call, i))
                hide_in_data_value(&call->arguments[i], privacy, own ?: privacy_hide_in_bytes);
        }
    }
}
