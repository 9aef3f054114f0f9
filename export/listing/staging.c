#include "export/listing/staging.h"

#include "api/opencl/table/types.h"
#include "core/model/program.h"
#include "core/report/anonymous_trace.h"
#include "core/trace/environment.h"
#include "export/listing/ending.h"

#define INCLUDE_FOLDER_PATTERN "(^|\\s+)-I\\s*(\"[^\"]*\"|\\S+)"

struct stage {
    const struct trace *original;
    const struct privacy *privacy;
    struct trace *trace;
    bool guards_all;
    bool has_sub_devices;
    bool includes_files; /* a source so far has an #include that no recorded header answers */
};

static struct call *add_call(struct stage *stage, struct call *call)
{
    *list_add(&stage->trace->calls) = call;
    return call;
}

/* Another call in the place of `model`, with those of its arguments that have the same names. */
static struct call *call_recast(const struct call *model, call_id id)
{
    struct call *call = call_new(id);
    *call = *model;
    call->id = id;
    call->result = value_copy(&model->result);
    for (int i = 0; i < call_api(call)->parameter_count; i++)
        call->arguments[i] = value_copy(call_argument(model, call_api(call)->parameters[i].name));
    return call;
}

static struct value *argument(struct call *call, const char *name)
{
    return &call->arguments[api_find_parameter(call->id, name)];
}

/* ---- Programs and kernels */

static void stage_source(struct stage *stage, struct call *call)
{
    SCOPED(source) source = program_source(stage->original, call->result.object);
    struct value *strings = &call->arguments[clCreateProgramWithSource_sources];

    if (source.text) {
        value_clear(strings);
        value_append(strings, value_string(source.text));
        value_replace(&call->arguments[clCreateProgramWithSource_count], value_number(1));
        value_clear(&call->arguments[clCreateProgramWithSource_lengths]);
    }

    FOR_EACH (string, strings->list) {
        g_autofree char *text = value_text(string);
        if (!text)
            continue;

        g_autofree char *hidden = privacy_hide_in_source(stage->privacy, text);
        value_replace(string, value_string(hidden));
        stage->includes_files |=
            g_regex_match_simple("^\\s*#\\s*include", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    }
}

static char *without_include_folders(const char *options)
{
    g_autoptr(GRegex) folder = g_regex_new(INCLUDE_FOLDER_PATTERN, G_REGEX_RAW, 0, NULL);
    char *rest = g_regex_replace_literal(folder, options, -1, 0, "", 0, NULL);
    return rest ? g_strstrip(rest) : g_strdup(options);
}

static void stage_options(const struct stage *stage, struct call *call)
{
    g_autofree char *options = value_text(argument(call, "options"));
    if (!options)
        return;

    g_autofree char *needed =
        stage->includes_files ? g_strdup(options) : without_include_folders(options);
    g_autofree char *hidden = privacy_hide(stage->privacy, needed);
    value_replace(argument(call, "options"), value_string(hidden));
}

/* Drivers differ in the order in which they return a program's kernels. */
static void create_kernels_by_name(struct stage *stage, const struct call *all)
{
    FOR_EACH (made, all->arguments[clCreateKernelsInProgram_kernels].list) {
        const struct object *kernel = trace_object(stage->trace, made->object);
        if (!kernel || !kernel->name)
            continue;

        struct call *call = call_recast(all, CALL_clCreateKernel);
        call->arguments[clCreateKernel_name] = value_string(kernel->name);
        value_replace(&call->result, value_object(kernel->id));
        add_call(stage, call);
    }
}

/* ---- Guard pages */

static bool has_guards(const struct trace *trace)
{
    FOR_EACH (object, trace->objects) {
        if (object->guarded)
            return true;
    }
    return false;
}

static void guard_buffer(struct stage *stage, struct call *call)
{
    const struct object *buffer = trace_object(stage->trace, call->result.object);
    if (!buffer || !(buffer->guarded || stage->guards_all))
        return;

    uint64_t size = argument(call, "size")->number;
    uint64_t flags = argument(call, "flags")->number;
    struct value *pointer = argument(call, "host_ptr");

    struct object *region = trace_object(stage->trace, pointer->object);
    bool ends_with_region = (flags & CL_MEM_USE_HOST_PTR) && region &&
                            region->kind == OBJECT_HOST && pointer->number + size == region->size;
    if (!ends_with_region) {
        region = trace_add_object(stage->trace, OBJECT_HOST);
        region->size = size;
        value_replace(pointer, value_pointer(region->id, 0, size, pointer->bytes));
    }
    region->guarded = true;

    flags &= ~(uint64_t)(CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
    value_replace(argument(call, "flags"), value_number(flags | CL_MEM_USE_HOST_PTR));
}

/* ---- Devices */

static struct call *context_on_chosen_device(struct stage *stage, const struct call *from_type)
{
    struct call *call = call_recast(from_type, CALL_clCreateContext);
    uint32_t device = trace_add_object(stage->trace, OBJECT_DEVICE)->id;
    value_replace(argument(call, "device_count"), value_number(1));
    value_append(argument(call, "devices"), value_object(device));
    return call;
}

static void keep_first(struct value *list)
{
    for (; list->list.count > 1; list->list.count--)
        value_clear(&list->list.items[list->list.count - 1]);
}

/* Several root devices would all be the chosen one, and a list may not name a device twice. */
static void keep_one_device(const struct stage *stage, struct call *call)
{
    struct value *devices = argument(call, "devices");
    if (devices->list.count < 2 || stage->has_sub_devices)
        return;

    FOR_EACH (device, devices->list) {
        if (device->kind != VALUE_OBJECT)
            return;
    }

    keep_first(devices);
    value_replace(argument(call, "device_count"), value_number(1));
    if (call->id == CALL_clCreateProgramWithBinary)
        keep_first(argument(call, "binaries"));
}

/* ---- All calls */

static void stage_call(struct stage *stage, const struct call *original)
{
    call_id id = original->id;
    stage->has_sub_devices |= id == CALL_clCreateSubDevices;

    if (id == CALL_clCreateKernelsInProgram && call_succeeded(original)) {
        create_kernels_by_name(stage, original);
    } else if (id == CALL_clEnqueueNativeKernel) {
        /* Its function is in no trace, but other commands may wait for its event. */
        add_call(stage, call_recast(original, CALL_clEnqueueMarkerWithWaitList));
    } else if (id == CALL_clCreateContextFromType && call_succeeded(original)) {
        add_call(stage, context_on_chosen_device(stage, original));
    } else if (id == CALL_clCreateBuffer || id == CALL_clCreateBufferWithProperties) {
        guard_buffer(stage, add_call(stage, call_copy(original)));
    } else if (id == CALL_clCreateProgramWithSource) {
        stage_source(stage, add_call(stage, call_copy(original)));
    } else if (api_find_parameter(id, "device_count") != API_NONE) {
        struct call *call = add_call(stage, call_copy(original));
        keep_one_device(stage, call);
        if (call_has(call, EFFECT_BUILD))
            stage_options(stage, call);
    } else {
        add_call(stage, call_share(original));
    }
}

struct trace *stage_trace(const struct trace *trace, const struct fault *fault,
                          const struct privacy *privacy)
{
    struct stage stage = {
        .original = trace,
        .privacy = privacy,
        .trace = trace_new(),
        .guards_all = fault->place == PLACE_HEAP && !has_guards(trace),
    };

    FOR_EACH (object, trace->objects)
        *list_add(&stage.trace->objects) = object_copy(object);
    FOR_EACH (setting, trace->environment) {
        if (environment_is_allowed(setting->name, setting->value))
            *list_add(&stage.trace->environment) = pair_copy(setting);
    }

    FOR_EACH (change, trace->changes) {
        if (host_change_is_allowed(change))
            *list_add(&stage.trace->changes) = host_change_copy(change);
    }

    FOR_EACH (call, trace->calls)
        stage_call(&stage, *call);
    trace_hide_names(stage.trace, privacy);

    /* A program starts its threads at once, and they would stay behind in the parent. */
    bool forks = trace_fork(trace) != NULL;
    for (size_t i = 0; forks && i < stage.trace->calls.count; i++)
        trace_edit_call(stage.trace, i)->thread = 0;

    trace_add_ending(stage.trace, fault->kind == FAULT_HANG);
    return stage.trace;
}
