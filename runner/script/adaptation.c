#include "runner/script/adaptation.h"

#include "api/opencl/table/types.h"
#include "core/model/program.h"
#include "core/trace/builder.h"
#include "runner/devices/support.h"
#include "runner/script/build_options.h"
#include "runner/script/operands.h"

#define HOST_POINTER_FLAGS (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)
#define HOST_ACCESS_FLAGS (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)

enum {
    MOST_LEFT_OUT = 16
};

static struct value *argument(struct call *call, const char *name)
{
    return &call->arguments[api_find_parameter(call->id, name)];
}

/* Another call, with the result and the arguments that have the same names. */
static struct call *recast(const struct call *call, call_id id)
{
    struct call *other = call_new(id);
    other->result = value_copy(&call->result);
    for (int i = 0; i < call_api(other)->parameter_count; i++)
        other->arguments[i] = value_copy(call_argument(call, call_api(other)->parameters[i].name));
    return other;
}

/* ---- Devices and contexts */

static bool is_root_device(const struct staging *staging, const struct value *value)
{
    const struct staged_object *device = staging_object(staging, value->object);
    return device && device->object->kind == OBJECT_DEVICE && !device->made_at;
}

/* All root devices are now the same one, which a driver wants to be given once. */
static void merge_devices(const struct staging *staging, struct call *call)
{
    struct value *devices = argument(call, "devices");
    int binaries = api_find_parameter(call->id, "binaries");
    bool has_root = false;

    for (size_t i = 0; i < devices->list.count;) {
        bool is_root = is_root_device(staging, &devices->list.items[i]);
        if (!is_root || !has_root) {
            has_root |= is_root;
            i++;
            continue;
        }

        list_remove(&devices->list, i);
        argument(call, "device_count")->number--;
        if (binaries != API_NONE && i < call->arguments[binaries].list.count) {
            value_clear(&call->arguments[binaries].list.items[i]);
            list_remove(&call->arguments[binaries].list, i);
        }
    }
}

/* Other properties name a window system's objects, or belong to one vendor. */
static void keep_platform_alone(struct staging *staging, struct value *properties)
{
    struct value kept = {0};
    for (size_t i = 0; value_item(properties, i)->number; i += 2) {
        if (value_item(properties, i)->number == CL_CONTEXT_PLATFORM) {
            value_append(&kept, value_number(CL_CONTEXT_PLATFORM));
            value_append(&kept, value_copy(value_item(properties, i + 1)));
        } else if (!string_list_has(&staging->left_out, "context properties")) {
            string_list_add(&staging->left_out, "context properties");
        }
    }
    if (kept.kind == VALUE_LIST)
        value_append(&kept, value_number(0));
    value_replace(properties, kept);
}

static struct call *adapt_context(struct staging *staging, const struct call *call)
{
    struct call *adapted = recast(call, call->status ? call->id : CALL_clCreateContext);
    if (adapted->id != call->id) {
        *argument(adapted, "device_count") = value_number(1);
        *argument(adapted, "devices") = value_list_of(value_object(THE_DEVICE));
    }

    if (adapted->id == CALL_clCreateContext)
        merge_devices(staging, adapted);
    if (argument(adapted, "properties")->kind == VALUE_LIST && !call->status)
        keep_platform_alone(staging, argument(adapted, "properties"));
    return adapted;
}

static struct call *adapt_queue(const struct staging *staging, const struct call *call)
{
    const struct value *properties = call_argument(call, "properties");
    bool has_flags = value_item(properties, 0)->number == CL_QUEUE_PROPERTIES;
    bool has_more = value_item(properties, has_flags ? 2 : 0)->number != 0;
    if (has_more || device_api_version(staging->device) >= call_api(call)->version)
        return NULL;

    struct call *adapted = recast(call, CALL_clCreateCommandQueue);
    *argument(adapted, "flags") = value_number(has_flags ? value_item(properties, 1)->number : 0);
    return adapted;
}

/* ---- Programs */

static struct call *adapt_program(const struct staging *staging, const struct call *call)
{
    SCOPED(source) source = program_source(staging->trace, call->result.object);
    if (!source.text) {
        struct call *copy = call_copy(call);
        if (api_find_parameter(call->id, "devices") != API_NONE)
            merge_devices(staging, copy);
        return copy;
    }

    struct call *adapted = recast(call, CALL_clCreateProgramWithSource);
    value_replace(argument(adapted, "count"), value_number(1));
    value_replace(argument(adapted, "sources"), value_list_of(value_string(source.text)));
    value_replace(argument(adapted, "lengths"), (struct value){0});
    return adapted;
}

/* PoCL writes each header to a file of its name. */
static void tame_header_names(struct value *names)
{
    FOR_EACH (name, names->list) {
        g_autofree char *text = value_text(name);
        if (text && (g_path_is_absolute(text) || strstr(text, "..")))
            value_replace(name, value_string(g_strdelimit(text, "/", '_')));
    }
}

static struct call *adapt_build(const struct staging *staging, const struct call *call)
{
    struct call *adapted = call_copy(call);
    merge_devices(staging, adapted);
    if (call->id == CALL_clCompileProgram)
        tame_header_names(argument(adapted, "header_names"));

    /* A linker refuses the compiler's options. */
    const char *extra = call->id == CALL_clLinkProgram ? NULL : staging->options->build_options;
    struct value *options = argument(adapted, "options");
    g_autofree char *recorded = value_text(options);
    if (options->kind != VALUE_WILD && (recorded || extra)) {
        g_autofree char *safe = build_options_keep_safe(recorded ? recorded : "");
        g_autofree char *all = g_strjoin(" ", safe, extra, NULL);
        value_replace(options, value_string(g_strstrip(all)));
    }
    return adapted;
}

static struct call *kernel_maker(const struct call *call, const struct object *kernel)
{
    struct call *maker = recast(call, CALL_clCreateKernel);
    *argument(maker, "name") = value_string(kernel->name);
    value_replace(&maker->result, value_object(kernel->id));
    return maker;
}

/* Drivers return a program's kernels in different orders, so each is asked for by name. */
static struct call *adapt_kernels(struct staging *staging, const struct call *call)
{
    const struct value *kernels = call_argument(call, "kernels");
    FOR_EACH (item, kernels->list) {
        const struct object *kernel = trace_object(staging->trace, item->object);
        if (!kernel || !kernel->name)
            return NULL;
    }

    struct call *last = NULL;
    FOR_EACH (item, kernels->list) {
        AUTO(call) earlier = last;
        if (earlier)
            operands_stage_call(staging, earlier, NO_CALL);
        last = kernel_maker(call, trace_object(staging->trace, item->object));
    }
    return last;
}

/* ---- Memory */

static struct call *adapt_memory(const struct staging *staging, const struct call *call)
{
    const struct staged_object *made = staging_object(staging, call->result.object);
    if (!made)
        return NULL;

    struct call *adapted = call_copy(call);
    struct value *flags = argument(adapted, "flags");
    if (staging->options->read_before)
        flags->number &= ~HOST_ACCESS_FLAGS;

    if (made->place && !(flags->number & CL_MEM_USE_HOST_PTR) &&
        api_find_parameter(call->id, "host_ptr") != API_NONE) {
        struct value *host = argument(adapted, "host_ptr");
        uint64_t size = host->bytes ? made->size : 0;
        value_replace(host, value_pointer(made->object->id, 0, size, host->bytes));
        value_replace(flags,
                      value_number((flags->number & ~HOST_POINTER_FLAGS) | CL_MEM_USE_HOST_PTR));
    }
    return adapted;
}

/* ---- What cannot be replayed */

static struct call *leave_out(struct staging *staging, const struct call *call)
{
    g_autofree char *foreign = value_text(call_argument(call, "name"));
    const char *name = foreign ? foreign : call_api(call)->name;
    if (!string_list_has(&staging->left_out, name) && staging->left_out.count < MOST_LEFT_OUT)
        string_list_add(&staging->left_out, "%s", name);

    /* A marker keeps the native kernel's place among the events. */
    if (call->id == CALL_clEnqueueNativeKernel)
        return recast(call, CALL_clEnqueueMarkerWithWaitList);
    return NULL;
}

struct call *call_adapt(struct staging *staging, const struct call *call)
{
    if (call_has(call, EFFECT_UNREPLAYABLE))
        return leave_out(staging, call);
    if (call_has(call, EFFECT_BUILD))
        return adapt_build(staging, call);

    switch (call_api(call)->result_kind) {
    case OBJECT_CONTEXT:
        return adapt_context(staging, call);
    case OBJECT_QUEUE:
        return adapt_queue(staging, call);
    case OBJECT_MEM:
        return adapt_memory(staging, call);
    case OBJECT_PROGRAM:
        return adapt_program(staging, call);
    default:
        return call->id == CALL_clCreateKernelsInProgram ? adapt_kernels(staging, call) : NULL;
    }
}
