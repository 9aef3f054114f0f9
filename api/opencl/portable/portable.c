#include "api/opencl/portable/portable.h"

#include "api/opencl/table/types.h"

static struct value *argument(struct call *call, const char *name)
{
    return &call->arguments[api_find_parameter(call->id, name)];
}

/* ---- Devices and contexts */

/* All root devices are now the same one, which a driver wants to be given once. */
static void merge_devices(struct porting *porting, struct call *call)
{
    struct value *devices = argument(call, "devices");
    struct value *count = argument(call, "device_count");
    int binaries = api_find_meaning(call->id, MEANS_BINARY);
    bool has_root = false;

    for (size_t i = 0; devices->list.count > 1 && i < devices->list.count;) {
        bool is_root = model_is_root_device(porting_model(porting), devices->list.items[i].object);
        if (!is_root || !has_root) {
            has_root |= is_root;
            i++;
            continue;
        }

        list_remove(&devices->list, i);
        count->number -= count->number > 1;
        if (binaries != API_NONE && i < call->arguments[binaries].list.count) {
            value_clear(&call->arguments[binaries].list.items[i]);
            list_remove(&call->arguments[binaries].list, i);
        }
    }
}

/* Other properties name a window system's objects, or belong to one vendor. */
static void keep_platform_alone(struct porting *porting, struct value *properties)
{
    struct value kept = {0};
    for (size_t i = 0; value_item(properties, i)->number; i += 2) {
        if (value_item(properties, i)->number == CL_CONTEXT_PLATFORM) {
            value_append(&kept, value_number(CL_CONTEXT_PLATFORM));
            value_append(&kept, value_copy(value_item(properties, i + 1)));
        } else {
            porting_leave_out(porting, "context properties");
        }
    }

    value_append(&kept, value_number(0));
    value_replace(properties, kept);
}

static void port_context(struct porting *porting, const struct call *original)
{
    call_id id = call_succeeded(original) ? CALL_clCreateContext : original->id;
    struct call *call = porting_add(porting, original, id);
    if (id != original->id) {
        uint32_t device = trace_add_object(porting->trace, OBJECT_DEVICE)->id;
        value_replace(argument(call, "device_count"), value_number(1));
        value_append(argument(call, "devices"), value_object(device));
    }

    if (id == CALL_clCreateContext)
        merge_devices(porting, call);
    if (argument(call, "properties")->kind == VALUE_LIST && call->status == 0)
        keep_platform_alone(porting, argument(call, "properties"));
}

/* ---- Programs and kernels */

/* PoCL writes each header to a file of its name. */
static void confine_header_names(struct value *names)
{
    FOR_EACH (name, names->list) {
        g_autofree char *text = value_text(name);
        if (text && (g_path_is_absolute(text) || strstr(text, "..")))
            value_replace(name, value_string(g_strdelimit(text, "/", '_')));
    }
}

static void port_program(struct porting *porting, const struct call *original)
{
    struct call *call = porting_add(porting, original, original->id);
    merge_devices(porting, call);
    if (call->id == CALL_clCompileProgram)
        confine_header_names(&call->arguments[clCompileProgram_header_names]);
}

/* Drivers return a program's kernels in different orders, so each is asked for by name. */
static bool port_kernels(struct porting *porting, const struct call *all)
{
    const struct value *kernels = &all->arguments[clCreateKernelsInProgram_kernels];
    FOR_EACH (item, kernels->list) {
        const struct object *kernel = trace_object(porting->trace, item->object);
        if (!kernel || !kernel->name)
            return false;
    }

    FOR_EACH (item, kernels->list) {
        const struct object *kernel = trace_object(porting->trace, item->object);
        struct call *call = porting_add(porting, all, CALL_clCreateKernel);
        call->arguments[clCreateKernel_name] = value_string(kernel->name);
        value_replace(&call->result, value_object(kernel->id));
    }
    return true;
}

bool opencl_port_call(struct porting *porting, const struct call *call)
{
    switch (call->id) {
    case CALL_clCreateContext:
    case CALL_clCreateContextFromType:
        port_context(porting, call);
        return true;
    case CALL_clCreateProgramWithBinary:
    case CALL_clCreateProgramWithBuiltInKernels:
    case CALL_clBuildProgram:
    case CALL_clCompileProgram:
    case CALL_clLinkProgram:
        port_program(porting, call);
        return true;
    case CALL_clCreateKernelsInProgram:
        return call_succeeded(call) && port_kernels(porting, call);
    case CALL_clEnqueueNativeKernel:
        /* Its function is in no trace, but other commands may wait for its event. */
        porting_add(porting, call, CALL_clEnqueueMarkerWithWaitList);
        return true;
    default:
        return false;
    }
}
