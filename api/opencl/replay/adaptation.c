#include "api/opencl/replay/adaptation.h"

#include "api/opencl/portable/usm.h"
#include "api/opencl/replay/build_options.h"
#include "api/opencl/replay/support.h"
#include "api/opencl/results/results.h"
#include "api/opencl/table/types.h"
#include "runner/script/operands.h"

#define HOST_POINTER_FLAGS (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

static struct value *argument(struct call *call, const char *name)
{
    return &call->arguments[api_find_parameter(call->id, name)];
}

static struct call *adapt_queue(const struct script_builder *builder, const struct call *call)
{
    bool is_too_new = device_api_version(builder->device) < call_api(call)->version;
    return is_too_new ? opencl_results.oldest_form(call) : NULL;
}

static struct call *adapt_build(const struct script_builder *builder, const struct call *call)
{
    struct call *adapted = call_copy(call);

    /* A linker refuses the compiler's options. */
    g_autofree char *extra = call->id == CALL_clLinkProgram ? NULL : builder_build_options(builder);
    struct value *options = argument(adapted, "options");
    g_autofree char *recorded = value_text(options);
    if (options->kind != VALUE_WILD && (recorded || extra)) {
        g_autofree char *safe = build_options_keep_safe(recorded ? recorded : "");
        g_autofree char *all = g_strjoin(" ", safe, extra, NULL);
        value_replace(options, value_string(g_strstrip(all)));
    }
    return adapted;
}

/* A driver without clones, such as the checker, gets a new kernel with the same arguments. */
static struct call *adapt_clone(struct script_builder *builder, const struct call *call)
{
    const struct model *model = builder->model;
    uint32_t program = model_object(model, call->result.object)->parent;
    SCOPED(launch) launch = {0};
    if (device_api_version(builder->device) >= call_api(call)->version ||
        !model_is_live(model, program, call->began) || !model_launch(model, call, &launch) ||
        !model_is_live(model, launch.kernel, call->began))
        return NULL;

    struct call *last = call_new(CALL_clCreateKernel);
    last->result = value_copy(&call->result);
    *argument(last, "program") = value_object(program);
    *argument(last, "name") = value_string(launch.name);

    FOR_EACH (bound, launch.arguments) {
        if (!bound->setter || model_ended_by(model, bound->value->object, call->began))
            continue;

        AUTO(call) earlier = last;
        operands_add_call(builder, earlier, NO_CALL);
        last = call_copy(bound->setter);
        value_replace(argument(last, "kernel"), value_copy(&call->result));
    }
    return last;
}

static struct call *adapt_memory(const struct script_builder *builder, const struct call *call)
{
    const struct script_object *made = builder_object(builder, call->result.object);
    if (!made)
        return NULL;

    struct call *adapted = call_copy(call);
    struct value *flags = argument(adapted, "flags");
    if (builder->options->read_before || builder->options->snapshots.count > 0)
        opencl_results.allow_reading(adapted);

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

struct call *call_adapt(struct script_builder *builder, const struct call *call)
{
    if (call->id == CALL_clCloneKernel)
        return adapt_clone(builder, call);
    if (call_has(call, EFFECT_BUILD))
        return adapt_build(builder, call);
    if (call_api(call)->result_kind == OBJECT_QUEUE)
        return adapt_queue(builder, call);
    return call_api(call)->result_kind == OBJECT_MEM ? adapt_memory(builder, call) : NULL;
}

char *trace_fit(struct trace *trace, const struct device *device,
                const struct replay_options *options)
{
    if (!trace_uses_usm(trace))
        return NULL;

    bool has_svm = string_list_has(&device->features, "svm");
    bool has_usm = device_has_extension(device, "cl_intel_unified_shared_memory");
    const struct call *focus = trace_call(trace, options->focus);
    if (!has_usm && focus && focus->status != CL_SUCCESS && is_usm_call(focus->id))
        return g_strdup_printf("the device has no USM, which %s needs", call_api(focus)->name);

    enum usm_form form = has_usm ? USM_ITSELF : USM_AS_SVM;
    if (options->guard_buffers || trace_wants_guards(trace) || !(has_svm || has_usm))
        form = USM_AS_BUFFERS;

    const char *hindrance = trace_rewrite_usm(trace, form);
    if (!hindrance || has_svm)
        return NULL;
    return g_strdup_printf("the device has no SVM, and buffers cannot stand for USM: %s",
                           hindrance);
}
