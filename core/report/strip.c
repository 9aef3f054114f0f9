#include "core/report/strip.h"

static void strip_frame(struct frame *frame)
{
    FOR_EACH (argument, frame->arguments)
        pair_clear(argument);
    g_free(TAKE(frame->arguments).items);
}

/* pytest writes a test's parameters in brackets after its name. */
static void strip_test(char *id)
{
    char *name = id ? strstr(id, "::") : NULL;
    if (name)
        name[strcspn(name, "[")] = '\0';
}

static void strip_stack(struct stack *stack)
{
    strip_test(stack->test);
    FOR_EACH (frame, stack->frames)
        strip_frame(frame);
    FOR_EACH (frame, stack->python_frames)
        strip_frame(frame);
}

/* The roles that are kept are named, so that a new one counts as data until someone decides. */
static bool holds_source(const struct api_parameter *parameter)
{
    return parameter->role == ROLE_STRING || parameter->role == ROLE_STRINGS ||
           parameter->meaning == MEANS_BINARY;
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
        g_clear_pointer(&call->result.bytes, g_bytes_unref);
        for (int i = 0; i < call_api(call)->parameter_count; i++) {
            if (!holds_source(&call_api(call)->parameters[i]))
                strip_value(&call->arguments[i]);
        }
    }
}

void report_strip(struct report *report, enum report_content content)
{
    if (content == CONTENT_DATA)
        return;

    FOR_EACH (thread, report->threads)
        strip_stack(thread);
    FOR_EACH (annotation, report->application.annotations) {
        if (strcmp(annotation->name, ANNOTATION_TEST) == 0)
            strip_test(annotation->value);
    }
    mismatch_drop_data(&report->fault.mismatch);

    if (content == CONTENT_SOURCE) {
        strip_data(report->trace);
    } else {
        trace_free(report->trace);
        report->trace = trace_new();
        g_clear_pointer(&report->fault.build_error, g_free);
        mismatch_clear(&report->fault.mismatch);
        report->fault.call_number = 0;
        report->fault.earliest_call_number = 0;
    }

    if (content < report->content)
        string_list_add(&report->notes, "%s were taken out of this report.",
                        content == CONTENT_SOURCE ? "Buffer contents and argument values"
                                                  : "The calls, the sources and all data");
    report->content = MIN(report->content, content);
}
