#include "export/listing/preparation.h"

#include "core/edit/calls.h"
#include "core/edit/portable.h"
#include "core/report/anonymous_trace.h"
#include "core/trace/api_model.h"
#include "core/trace/options.h"
#include "export/listing/api_export.h"
#include "export/listing/ending.h"

static struct value *edit_value(struct trace *trace, size_t index, enum api_meaning meaning)
{
    return call_edit_value(trace_edit_call(trace, index), meaning);
}

/* ---- Private paths */

/* Whether any has an #include that no recorded header answers. */
static bool hide_in_sources(struct value *strings, const struct privacy *privacy)
{
    bool includes_files = false;
    FOR_EACH (string, strings->list) {
        g_autofree char *text = value_text(string);
        if (!text)
            continue;

        g_autofree char *hidden = privacy_hide_in_source(privacy, text);
        value_replace(string, value_string(hidden));
        includes_files |=
            g_regex_match_simple("^\\s*#\\s*include", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    }
    return includes_files;
}

static void hide_in_options(struct value *options, const struct privacy *privacy,
                            bool needs_folders)
{
    g_autofree char *text = value_text(options);
    g_autofree char *needed = needs_folders ? g_strdup(text) : options_without(text, "I");
    g_autofree char *hidden = privacy_hide(privacy, needed);
    value_replace(options, value_string(hidden));
}

static void hide_paths(struct trace *trace, const struct privacy *privacy)
{
    bool includes_files = false;
    for (size_t i = 0; i < trace->calls.count; i++) {
        if (call_value(trace->calls.items[i], MEANS_SOURCES)->kind == VALUE_LIST)
            includes_files |= hide_in_sources(edit_value(trace, i, MEANS_SOURCES), privacy);
        if (call_value(trace->calls.items[i], MEANS_OPTIONS)->bytes)
            hide_in_options(edit_value(trace, i, MEANS_OPTIONS), privacy, includes_files);
    }
}

/* ---- Guard pages */

static bool has_guards(const struct trace *trace)
{
    FOR_EACH (object, trace->objects) {
        if (object->guarded)
            return true;
    }
    return false;
}

static void guard_buffer(struct trace *trace, size_t index, const struct new_memory *memory)
{
    const struct value *host = memory->host;
    struct object *region = host ? trace_object(trace, host->object) : NULL;
    bool ends_with_region =
        region && region->kind == OBJECT_HOST && host->number + memory->size == region->size;

    struct call *maker = trace_edit_call(trace, index);
    if (!ends_with_region) {
        struct value *pointer = call_edit_value(maker, MEANS_FROM);
        region = trace_add_object(trace, OBJECT_HOST);
        region->size = memory->size;
        value_replace(pointer, value_pointer(region->id, 0, memory->size, pointer->bytes));
    }
    region->guarded = true;
    api_exports[call_api(maker)->api]->use_host_memory(maker);
}

static void guard_buffers(struct trace *trace, bool all)
{
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        const struct object *made = trace_object(trace, call->result.object);
        if (!made || !(made->guarded || all) || call_api(call)->result_kind != OBJECT_MEM)
            continue;

        struct new_memory memory = call_api_model(call)->new_memory(call);
        if (memory.form == FORM_BUFFER && api_find_meaning(call->id, MEANS_FROM) != API_NONE)
            guard_buffer(trace, i, &memory);
    }
}

/* ---- Contents and calls */

/* Contents are kept less their trailing zeros, in which a last number or address may end. */
static void complete_last_words(struct trace *trace)
{
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct value *upload = call_upload(trace->calls.items[i]);
        size_t size = value_byte_count(upload);
        size_t whole = MIN(size + -size % sizeof(uint64_t), upload->size);
        if (upload->kind != VALUE_POINTER || whole <= size)
            continue;

        char *padded = g_malloc0(whole);
        memcpy(padded, g_bytes_get_data(upload->bytes, NULL), size);
        struct value *own = call_edit_upload(trace_edit_call(trace, i));
        g_bytes_unref(own->bytes);
        own->bytes = g_bytes_new_take(padded, whole);
    }
}

/* Where any later call may be the one to tell of a kernel's fault, the last wait does as well. */
static void drop_calls_after_fault(struct trace *trace, const struct fault *fault)
{
    if (fault->kind != FAULT_DEVICE || !trace_call(trace, fault->call_number) ||
        !api_models[trace_api(trace)]->has_late_faults)
        return;

    g_autofree bool *keep = g_new(bool, trace->calls.count);
    for (size_t i = 0; i < trace->calls.count; i++)
        keep[i] = trace->calls.items[i]->began <= fault->call_number;
    trace_keep_calls(trace, keep);
}

struct trace *trace_prepare_for_listing(const struct trace *trace, const struct fault *fault,
                                        const struct privacy *privacy)
{
    SCOPED(string_list) left_out = {0};
    struct trace *prepared = trace_make_portable(trace, &left_out);
    const struct api_export *api = api_exports[trace_api(prepared)];
    if (api->generalize)
        api->generalize(prepared, fault);

    drop_calls_after_fault(prepared, fault);
    guard_buffers(prepared, fault->place == PLACE_HEAP && !has_guards(trace));
    complete_last_words(prepared);
    hide_paths(prepared, privacy);
    trace_hide_names(prepared, privacy);

    /* A program starts its threads at once, and they would stay behind in the parent. */
    bool forks = trace_fork(trace) != NULL;
    for (size_t i = 0; forks && i < prepared->calls.count; i++)
        trace_edit_call(prepared, i)->thread = 0;

    trace_add_ending(prepared, fault->kind == FAULT_HANG);
    return prepared;
}
