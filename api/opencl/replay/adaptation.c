#include "api/opencl/replay/adaptation.h"

#include "api/opencl/replay/build_options.h"
#include "api/opencl/replay/support.h"
#include "api/opencl/table/types.h"
#include "runner/script/operands.h"

#define HOST_POINTER_FLAGS (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)
#define HOST_ACCESS_FLAGS (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)

static struct value *argument(struct call *call, const char *name)
{
    return &call->arguments[api_find_parameter(call->id, name)];
}

static struct call *adapt_queue(const struct script_builder *builder, const struct call *call)
{
    const struct value *properties = call_argument(call, "properties");
    bool has_flags = value_item(properties, 0)->number == CL_QUEUE_PROPERTIES;
    bool has_more = value_item(properties, has_flags ? 2 : 0)->number != 0;
    if (has_more || device_api_version(builder->device) >= call_api(call)->version)
        return NULL;

    struct call *adapted = call_new(CALL_clCreateCommandQueue);
    adapted->result = value_copy(&call->result);
    *argument(adapted, "context") = value_copy(call_argument(call, "context"));
    *argument(adapted, "device") = value_copy(call_argument(call, "device"));
    *argument(adapted, "flags") = value_number(has_flags ? value_item(properties, 1)->number : 0);
    return adapted;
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
    if (builder->options->read_before)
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
