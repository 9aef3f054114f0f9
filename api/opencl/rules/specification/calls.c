/*
 * Conditions that hold for calls of every kind. Those whose breach does no harm count only where
 * the driver refused the call.
 */
#include "api/opencl/table/calls.h"
#include "api/opencl/rules/specification/specification.h"

static bool may_be_null(const struct call *call, const struct api_parameter *parameter)
{
    if (parameter->role == ROLE_HANDLE)
        return parameter->kind == OBJECT_PLATFORM || parameter->kind == OBJECT_DEVICE;
    if (!call_has(call, EFFECT_ENQUEUE))
        return true;

    bool is_position = parameter->role == ROLE_SIZES && parameter->fixed_length > 0;
    return !is_position && parameter->role != ROLE_READ_POINTER &&
           parameter->role != ROLE_WRITE_POINTER;
}

/* Whether the driver reads or writes what the argument points to. */
static bool is_followed(enum api_role role)
{
    return role != ROLE_HANDLE && role != ROLE_POINTER && role != ROLE_CALLBACK &&
           role != ROLE_USER_DATA;
}

static const char *check_pointers(struct diagnosis_context *context, const struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        const struct api_parameter *parameter = &call_api(call)->parameters[i];
        const struct value *value = &call->arguments[i];

        if (value->kind == VALUE_NULL && !may_be_null(call, parameter))
            return phrase(context, "%s is null; it must be a valid %s", parameter->name,
                          parameter->role == ROLE_HANDLE ? parameter->type : "pointer");

        if (value->kind == VALUE_WILD && is_followed(parameter->role))
            return phrase(context, "%s is 0x%" PRIx64 ", which is not accessible memory",
                          parameter->name, value->number);
        if (value->kind == VALUE_WILD && parameter->role == ROLE_POINTER && call->status != 0)
            return phrase(context, "%s is 0x%" PRIx64 ", which no map or clSVMAlloc returned",
                          parameter->name, value->number);
    }
    return NULL;
}

static const char *check_wait_list(struct diagnosis_context *context, const struct call *call)
{
    const struct value *events = call_value(call, MEANS_WAIT_LIST);
    uint64_t count = number_of(call, "wait_count");

    if (count > 0 && events->kind == VALUE_NULL)
        return phrase(context, "the wait list is null, though its count is %" PRIu64, count);
    if (count == 0 && call->id == CALL_clWaitForEvents)
        return "the wait list is empty; it needs at least one event";
    if (count == 0 && events->kind != VALUE_NULL && call->status != 0)
        return "the wait list's count is 0; the list must then be null";

    for (size_t i = 0; i < events->list.count; i++) {
        if (events->list.items[i].kind == VALUE_NULL)
            return phrase(context, "event %zu of the wait list is null", i);
    }
    return NULL;
}

struct context_search {
    struct diagnosis_context *context;
    uint32_t first;
    uint32_t stray; /* an object whose context is not that of `first` */
};

static void compare_context(const struct mention *mention, void *data)
{
    struct context_search *search = data;
    if (mention->made ||
        (mention->parameter->role != ROLE_HANDLE && mention->parameter->role != ROLE_HANDLES))
        return;

    uint32_t own = model_object(search->context->model, mention->object)->context;
    if (own && !search->first)
        search->first = mention->object;
    else if (own && own != model_object(search->context->model, search->first)->context)
        search->stray = mention->object;
}

static const char *check_contexts(struct diagnosis_context *context, const struct call *call)
{
    struct context_search search = {.context = context};
    if (call_has(call, EFFECT_ENQUEUE | EFFECT_WAIT))
        call_visit_objects(call, compare_context, &search);
    if (!search.stray)
        return NULL;

    return phrase(context, "%s belongs to %s, but %s to %s; they need the same context",
                  object_phrase(context, search.stray),
                  object_phrase(context, model_object(context->model, search.stray)->context),
                  object_phrase(context, search.first),
                  object_phrase(context, model_object(context->model, search.first)->context));
}

static const char *check_host_access(struct diagnosis_context *context, const struct call *call)
{
    uint32_t object = call_argument(call, "buffer")->object ?: call_argument(call, "image")->object;
    if (!call_has(call, EFFECT_ENQUEUE) || !object || call->status == 0)
        return NULL;

    uint64_t map_flags = number_of(call, "flags");
    bool reads = api_find_role(call->id, ROLE_WRITE_POINTER) != API_NONE || map_flags & CL_MAP_READ;
    bool writes = api_find_role(call->id, ROLE_READ_POINTER) != API_NONE ||
                  map_flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION);

    /* A sub-buffer inherits its buffer's restrictions. */
    uint64_t flags = memory_flags(context, object) |
                     memory_flags(context, model_object(context->model, object)->whole);
    const char *forbidding = NULL;
    if ((reads || writes) && flags & CL_MEM_HOST_NO_ACCESS)
        forbidding = "CL_MEM_HOST_NO_ACCESS";
    else if (reads && flags & CL_MEM_HOST_WRITE_ONLY)
        forbidding = "CL_MEM_HOST_WRITE_ONLY";
    else if (writes && flags & CL_MEM_HOST_READ_ONLY)
        forbidding = "CL_MEM_HOST_READ_ONLY";
    else
        return NULL;

    return phrase(context, "%s was made with %s, which forbids this access by the host",
                  object_phrase(context, object), forbidding);
}

static bool has_several(uint64_t bits)
{
    return (bits & (bits - 1)) != 0;
}

static const char *check_memory_flags(const struct call *call)
{
    if (api_find_parameter(call->id, "host_ptr") == API_NONE)
        return NULL;

    uint64_t flags = number_of(call, "flags");
    bool wants_pointer = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    bool has_pointer = call_argument(call, "host_ptr")->kind != VALUE_NULL;

    if (has_several(flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)))
        return "flags has more than one of CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and "
               "CL_MEM_WRITE_ONLY";
    if (flags & CL_MEM_USE_HOST_PTR && flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR))
        return "flags joins CL_MEM_USE_HOST_PTR with CL_MEM_ALLOC_HOST_PTR or CL_MEM_COPY_HOST_PTR";
    if (wants_pointer && !has_pointer)
        return "host_ptr is null; CL_MEM_USE_HOST_PTR and CL_MEM_COPY_HOST_PTR need one";
    if (has_pointer && !wants_pointer)
        return "host_ptr is given without CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR";
    return NULL;
}

const char *broken_condition(struct diagnosis_context *context, const struct call *call)
{
    if (call_has(call, EFFECT_HOST))
        return NULL;

    REQUIRE(check_pointers(context, call));
    REQUIRE(check_wait_list(context, call));
    REQUIRE(check_contexts(context, call));
    REQUIRE(check_memory_flags(call));
    REQUIRE(broken_buffer_condition(context, call));
    REQUIRE(broken_image_condition(context, call));
    REQUIRE(broken_kernel_condition(context, call));
    REQUIRE(broken_query_condition(context, call));
    return check_host_access(context, call);
}
