#include "core/trace/builder.h"

struct call *trace_append(struct trace *trace, call_id id, const struct value *arguments,
                          size_t count)
{
    struct call *call = call_new(id);
    g_assert(count <= (size_t)call_api(call)->parameter_count);
    memcpy(call->arguments, arguments, count * sizeof *arguments);

    if (call_api(call)->result == RESULT_OBJECT) {
        struct object *made = trace_add_object(trace, call_api(call)->result_kind);
        made->size = call_value(call, MEANS_SIZE)->number;
        made->name = value_text(call_value(call, MEANS_NAME));
        call->result = value_object(made->id);
    }

    trace_add_call(trace, call);
    return call;
}

struct value value_list_of(struct value item)
{
    struct value list = {0};
    value_append(&list, item);
    return list;
}

struct value value_handle_argument(uint32_t object)
{
    struct value value = value_bytes(&(void *){NULL}, sizeof(void *));
    value.object = object;
    return value;
}
