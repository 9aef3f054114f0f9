#include "core/edit/isolate.h"

#include "core/edit/addresses.h"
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

static void replace_maker(struct trace *trace, const struct call *old, struct call *maker)
{
    maker->result = value_copy(&old->result);
    maker->began = old->began;
    maker->ended = old->ended;
    maker->thread = old->thread;
    maker->site = old->site;
    trace_replace_call(trace, trace_call_index(trace, maker->began), maker);
}

void trace_use_plain_queues(struct trace *trace)
{
    FOR_EACH (call, trace->calls) {
        if (call_api(*call)->result_kind == OBJECT_QUEUE && call_succeeded(*call))
            replace_maker(trace, *call, call_edits(*call)->make_plain_queue(*call));
    }
}

void trace_detach_sub_buffer(struct trace *trace, const struct model *model, uint32_t object)
{
    const struct object_facts *facts = model_object(model, object);
    const struct call *whole = model_object(model, facts->whole)->maker;
    if (!facts->maker || !whole || !trace_call(trace, facts->maker->began))
        return;

    replace_maker(trace, facts->maker,
                  call_edits(facts->maker)->detach_sub_buffer(facts->maker, whole));
    trace_object(trace, object)->size = facts->size;
}

static uint32_t memory_made_or_freed(const struct call *call)
{
    if (call_api(call)->result_kind == OBJECT_SVM)
        return call->result.object;
    return call_has(call, EFFECT_FREE) ? call_value(call, MEANS_MEMORY)->object : 0;
}

/* Memory that was freed stays so, and memory that no address leads to goes. */
static void need_reached_memory(const struct trace *trace, const struct call *launch,
                                const struct snapshot *before, bool *needed)
{
    SCOPED(id_list) reached = launch_reached_memory(trace, launch, before);
    size_t end = trace_call_index(trace, launch->began);
    for (size_t i = 0; i < end; i++)
        needed[i] |= id_list_has(&reached, memory_made_or_freed(trace->calls.items[i]));

    trace_mark_needed_calls(trace, needed);
    for (size_t i = 0; i < end; i++) {
        uint32_t memory = memory_made_or_freed(trace->calls.items[i]);
        needed[i] &= !memory || id_list_has(&reached, memory);
    }
}

struct trace *trace_of_launch(const struct trace *trace, uint64_t number,
                              const struct snapshot *before)
{
    const struct call *launch = trace_call(trace, number);
    if (!launch || !call_has(launch, EFFECT_LAUNCH))
        return NULL;

    g_autofree bool *needed = trace_needed_calls(trace, number);
    if (call_api_model(launch)->has_one_address_space)
        need_reached_memory(trace, launch, before, needed);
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
