#include "compare/batch.h"

#include "core/edit/isolate.h"

void session_add_gap(struct session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *gap = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (!string_list_has(&session->gaps, gap))
        string_list_add(&session->gaps, "%s", gap);
}

const struct kernel_latitude *session_latitude(struct session *session, uint32_t kernel)
{
    struct kernel_latitude *known =
        g_hash_table_lookup(session->latitudes, GUINT_TO_POINTER(kernel));
    if (!known) {
        known = g_new(struct kernel_latitude, 1);
        *known = kernel_latitude_of(session->model, session->reader, kernel);
        g_hash_table_insert(session->latitudes, GUINT_TO_POINTER(kernel), known);
    }
    return known;
}

/* A parameter's `const` is not trusted: a cast takes it away. */
void batch_add_launch(struct batch *batch, const struct call *call)
{
    const struct model *model = batch->session->model;
    struct compared_launch *added = list_add(&batch->launches);
    model_launch(model, call, &added->launch);
    added->results = g_new0(struct results, batch->session->parties.count);

    SCOPED(id_list) reached = model_device_memory(model, call);
    FOR_EACH (id, reached) {
        if (!model_object(model, *id)->is_read_only)
            id_list_include(&added->outputs, *id);
    }
}

void batch_clear(struct batch *batch)
{
    FOR_EACH (compared, batch->launches) {
        for (size_t party = 0; party < batch->session->parties.count; party++)
            contents_list_clear(&compared->results[party].after);
        g_free(compared->results);
        contents_list_clear(&compared->before);
        id_list_clear(&compared->outputs);
        launch_clear(&compared->launch);
    }
    g_free(TAKE(batch->launches).items);
    g_free(TAKE(batch->placements).items);
    g_clear_pointer(&batch->variants, g_hash_table_unref);
}

struct trace *batch_isolate(const struct batch *batch, const struct compared_launch *launch)
{
    uint64_t number = launch->launch.call->began;
    struct snapshot before = {batch->placements, launch->before};
    struct trace *alone = trace_of_launch(batch->session->trace, number, &before);
    if (alone)
        trace_edit_call(alone, trace_call_index(alone, number))->repeats = 0;
    return alone;
}
