#include "core/strip.h"

static void drop_pairs(struct pair **pairs, size_t *count)
{
    for (size_t i = 0; i < *count; i++)
        pair_clear(&(*pairs)[i]);
    g_clear_pointer(pairs, g_free);
    *count = 0;
}

static void strip_stack(struct stack *stack)
{
    FOR_EACH (frame, stack->frames)
        drop_pairs(&frame->arguments.items, &frame->arguments.count);
    FOR_EACH (frame, stack->python_frames)
        drop_pairs(&frame->arguments.items, &frame->arguments.count);
}

/* The roles that are kept are named, so that a new one counts as data until someone decides. */
static bool holds_source(enum call_id id, enum api_role role)
{
    return role == ROLE_STRING || role == ROLE_STRINGS ||
           (role == ROLE_BYTES && id == CALL_clCreateProgramWithIL);
}

static void strip_value(struct value *value)
{
    FOR_EACH (item, value->list)
        strip_value(item);

    /* Bytes that match an object are its handle, and a replay needs to know of them. */
    if (!value->bytes || (value->kind == VALUE_BYTES && value->object))
        return;

    size_t size = value_byte_count(value);
    g_clear_pointer(&value->bytes, g_bytes_unref);
    if (value->kind == VALUE_BYTES)
        value->bytes = g_bytes_new_take(g_malloc0(size), size);
    value->exactness = DATA_MISSING;
}

static void strip_data(struct trace *trace)
{
    FOR_EACH (site, trace->sites)
        strip_stack(site);

    for (size_t index = 0; index < trace->calls.count; index++) {
        struct call *call = trace_edit_call(trace, index);
        for (int i = 0; i < call_api(call)->parameter_count; i++) {
            if (!holds_source(call->id, call_api(call)->parameters[i].role))
                strip_value(&call->arguments[i]);
        }
    }
}

void report_strip(struct report *report, enum report_content content)
{
    if (content == CONTENT_DATA)
        return;

    drop_pairs(&report->application.annotations.items, &report->application.annotations.count);
    FOR_EACH (thread, report->threads)
        strip_stack(thread);

    if (content == CONTENT_SOURCE) {
        strip_data(report->trace);
    } else {
        trace_free(report->trace);
        report->trace = trace_new();
    }

    if (content < report->content)
        string_list_add(&report->notes, "%s were taken out of this report.",
                        content == CONTENT_SOURCE ? "Buffer contents and argument values"
                                                  : "The calls, the sources and all data");
    report->content = MIN(report->content, content);
}
