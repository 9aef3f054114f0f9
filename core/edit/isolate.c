#include "core/edit/isolate.h"

#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/dependence.h"
#include "core/edit/operations.h"
#include "core/edit/shared_memory.h"

bool launch_follows_writes(const struct trace *trace, uint64_t number)
{
    for (size_t i = trace_call_index(trace, number); i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call_has(call, EFFECT_ENQUEUE) || call->id == CALL_hostWrite)
            return true;
    }
    return false;
}

/* A sub-buffer, or an image made of a buffer, gets its contents from that buffer. */
static bool owns_its_memory(const struct call *maker)
{
    return call_api(maker)->result_kind == OBJECT_MEM &&
           api_find_role(maker->id, ROLE_READ_POINTER) != API_NONE &&
           !call_api_model(maker)->new_memory(maker).parent;
}

bool trace_set_first_contents(struct trace *trace, const struct contents *contents)
{
    size_t index = trace_maker_index(trace, contents->object);
    if (index == trace->calls.count || !owns_its_memory(trace->calls.items[index]))
        return false;

    struct call *maker = trace_edit_call(trace, index);
    struct value *pointer = call_edit_upload(maker);
    size_t size = g_bytes_get_size(contents->bytes);
    if (pointer->kind != VALUE_POINTER) {
        struct object *region = trace_add_object(trace, OBJECT_HOST);
        region->size = size;
        value_replace(pointer, value_pointer(region->id, 0, size, NULL));
        call_edits(maker)->copy_host_memory(maker);
    }
    call_edits(maker)->pack_contents(maker);
    call_set_upload(maker, contents->bytes);
    return true;
}

struct trace *trace_of_launch(const struct trace *trace, uint64_t number,
                              const struct snapshot *before)
{
    const struct call *launch = trace_call(trace, number);
    if (!launch || !call_has(launch, EFFECT_LAUNCH))
        return NULL;

    g_autofree bool *needed = trace_needed_calls(trace, number);
    AUTO(trace) isolated = trace_with_calls(trace, needed);
    if (!trace_call(isolated, number))
        return NULL;
    if (before && !trace_fill_shared_memory(isolated, trace, launch, before))
        return NULL;

    trace_add_finish(isolated, launch);
    trace_use_one_thread(isolated);
    for (size_t i = 0; before && i < before->contents.count; i++)
        trace_set_first_contents(isolated, &before->contents.items[i]);
    return g_steal_pointer(&isolated);
}
