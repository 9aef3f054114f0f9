#include "core/edit/isolate.h"

#include "api/opencl/table/types.h"
#include "core/edit/calls.h"
#include "core/edit/shared_memory.h"
#include "core/model/launch.h"

bool launch_follows_writes(const struct trace *trace, uint64_t number)
{
    for (size_t i = trace_call_index(trace, number); i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call_has(call, EFFECT_ENQUEUE) || call->id == CALL_hostWrite)
            return true;
    }
    return false;
}

static void clear_pitches(struct call *maker)
{
    for (int i = 0; i < call_api(maker)->parameter_count; i++) {
        const struct api_parameter *parameter = &call_api(maker)->parameters[i];
        struct value *value = &maker->arguments[i];
        if (g_str_has_suffix(parameter->name, "_pitch"))
            value->number = 0;

        if (parameter->role == ROLE_IMAGE_DESC && value->list.count == IMAGE_DESC_ITEMS) {
            value->list.items[IMAGE_ROW_PITCH].number = 0;
            value->list.items[IMAGE_SLICE_PITCH].number = 0;
        }
    }
}

/* A sub-buffer, or an image made of a buffer, gets its contents from that buffer. */
static bool owns_its_memory(const struct call *maker)
{
    int description = api_find_role(maker->id, ROLE_IMAGE_DESC);
    if (description != API_NONE && value_item(&maker->arguments[description], IMAGE_BUFFER)->object)
        return false;
    return api_find_parameter(maker->id, "host_ptr") != API_NONE;
}

static void make_with_contents(struct trace *trace, const struct contents *contents)
{
    size_t index = trace_maker_index(trace, contents->object);
    if (index == trace->calls.count || !owns_its_memory(trace->calls.items[index]))
        return;

    struct call *maker = trace_edit_call(trace, index);
    struct value *pointer = call_edit_argument(maker, "host_ptr");
    size_t size = g_bytes_get_size(contents->bytes);
    if (pointer->kind != VALUE_POINTER) {
        struct object *region = trace_add_object(trace, OBJECT_HOST);
        region->size = size;
        value_replace(pointer, value_pointer(region->id, 0, size, NULL));
        call_edit_argument(maker, "flags")->number |= CL_MEM_COPY_HOST_PTR;
    }
    clear_pitches(maker);
    call_set_upload(maker, contents->bytes);
}

struct trace *trace_isolate_launch(const struct trace *trace, uint64_t number,
                                   const struct replay_result *before)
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
        make_with_contents(isolated, &before->contents.items[i]);
    return g_steal_pointer(&isolated);
}

void launch_set_range(struct call *launch, const uint64_t *offset, const uint64_t *global,
                      const uint64_t *local)
{
    if (launch->id != CALL_clEnqueueNDRangeKernel)
        return;

    struct value *arguments = launch->arguments;
    size_t dimensions = MIN(arguments[clEnqueueNDRangeKernel_dimensions].number, MAX_DIMENSIONS);
    bool has_offset = false;
    for (size_t i = 0; i < dimensions; i++)
        has_offset |= offset[i] != 0;

    value_replace(&arguments[clEnqueueNDRangeKernel_offset],
                  has_offset ? value_sizes(offset, dimensions) : (struct value){0});
    value_replace(&arguments[clEnqueueNDRangeKernel_global], value_sizes(global, dimensions));
    if (local && arguments[clEnqueueNDRangeKernel_local].kind == VALUE_LIST)
        value_replace(&arguments[clEnqueueNDRangeKernel_local], value_sizes(local, dimensions));
}

void launch_set_work_item(struct call *launch, const uint64_t *id)
{
    static const uint64_t one[MAX_DIMENSIONS] = {1, 1, 1};
    launch_set_range(launch, id, one, one);
}

void launch_keep_first_items(struct call *launch, uint64_t side)
{
    const struct value *local = call_value(launch, MEANS_GROUP);
    const struct value *limit = local->kind == VALUE_LIST ? local : call_value(launch, MEANS_RANGE);

    uint64_t offset[MAX_DIMENSIONS];
    uint64_t size[MAX_DIMENSIONS];
    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        offset[i] = value_item(call_argument(launch, "offset"), i)->number;
        size[i] = MIN(value_item(limit, i)->number, side);
    }
    launch_set_range(launch, offset, size, size);
}
