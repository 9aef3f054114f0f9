#include "api/opencl/model/model.h"

#include "api/opencl/table/constants.h"
#include "api/opencl/table/types.h"

static const char *const settings[] = {
#define DRIVER_SETTING(name) name,
#include "api/opencl/table/driver_settings.def"
    NULL,
};

static enum memory_form form_of(const struct call *maker)
{
    if (call_api(maker)->result_kind == OBJECT_SVM)
        return FORM_REGION;
    if (maker->id == CALL_clCreatePipe)
        return FORM_PIPE;
    return api_find_role(maker->id, ROLE_IMAGE_FORMAT) == API_NONE ? FORM_BUFFER : FORM_IMAGE;
}

static struct new_memory new_memory(const struct call *maker)
{
    uint64_t flags = call_argument(maker, "flags")->number;
    const struct value *host = call_value(maker, MEANS_FROM);
    struct new_memory memory = {
        .form = form_of(maker),
        .parent = value_item(call_argument(maker, "desc"), IMAGE_BUFFER)->object,
        .size = call_value(maker, MEANS_SIZE)->number,
        .host = (flags & CL_MEM_USE_HOST_PTR) && host->kind == VALUE_POINTER ? host : NULL,
        .is_read_only = flags & CL_MEM_READ_ONLY,
    };

    if (maker->id == CALL_clCreateSubBuffer) {
        const struct value *region = &maker->arguments[clCreateSubBuffer_region];
        memory.parent = maker->arguments[clCreateSubBuffer_buffer].object;
        memory.offset = value_item(region, 0)->number;
        memory.size = value_item(region, 1)->number;
    }
    return memory;
}

static bool maps_for_writing(const struct call *map)
{
    return call_argument(map, "flags")->number != CL_MAP_READ;
}

static enum queue_order queue_order(const struct call *call)
{
    uint64_t flags = call_argument(call, "flags")->number;
    const struct value *properties = call_argument(call, "properties");
    for (size_t i = 0; i + 1 < properties->list.count; i += 2) {
        if (value_item(properties, i)->number == CL_QUEUE_PROPERTIES)
            flags = value_item(properties, i + 1)->number;
    }

    bool names_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (call_has(call, EFFECT_CREATE))
        return names_order ? ORDER_FREE : ORDER_KEPT;
    if (call->id != CALL_clSetCommandQueueProperty || !names_order)
        return ORDER_UNCHANGED;
    return call->arguments[clSetCommandQueueProperty_enable].number ? ORDER_FREE : ORDER_KEPT;
}

static int trace_format(const struct call *call)
{
    return is_usm_call(call->id) ? 2 : 1;
}

const struct api_model opencl_model = {
    .name = "OpenCL",
    .words = {"work-item", "work-group", "local", "private", "SVM allocation", false},
    .settings = settings,
    .constant_name = api_constant_name,
    .constant_text = api_constant_text,
    .new_memory = new_memory,
    .maps_for_writing = maps_for_writing,
    .queue_order = queue_order,
    .trace_format = trace_format,
};
