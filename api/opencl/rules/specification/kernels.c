/* Conditions on making kernels, on their arguments and on launches. */
#include "api/opencl/rules/specification/specification.h"
#include "api/opencl/table/calls.h"

static const char *check_kernel_name(struct diagnosis_context *context, const struct call *call)
{
    const char *name = keep(context, value_text(call_argument(call, "name")));
    if (!name)
        return "the kernel's name is null";
    if (call->status != CL_INVALID_KERNEL_NAME)
        return NULL;

    SCOPED(program_list) units = model_units(context->model, call->arguments[0].object);
    FOR_EACH (unit, units) {
        const struct source_facts *facts = program_facts(context->reader, *unit);
        if (!facts || facts_function(facts, name))
            return NULL;
    }
    return phrase(context, "the program has no kernel called `%s`", name);
}

/* ---- Arguments */

static bool is_buffer_type(const struct source_type *type)
{
    return type->is_pointer && (type->space == SPACE_GLOBAL || type->space == SPACE_CONSTANT);
}

static bool is_handle_type(const struct source_type *type)
{
    return is_buffer_type(type) || type->kind == TYPE_IMAGE || type->kind == TYPE_SAMPLER;
}

/* The size that clSetKernelArg must be given, or 0 where that is open or not known. */
static uint64_t size_of_parameter(struct diagnosis_context *context, const struct launch *launch,
                                  size_t index)
{
    const struct source_type *type = &launch_parameter(context, launch, index)->type;
    if (is_handle_type(type))
        return sizeof(cl_mem);

    /* Drivers differ in the sizes that they take for a struct, so its size counts only if refused.
     */
    bool is_sure = (type->kind == TYPE_NUMBER && facts_are_sure(context, launch->program)) ||
                   launch->arguments.items[index].setter->status == CL_INVALID_ARG_SIZE;
    return is_sure && !type->is_pointer ? type->size : 0;
}

/* What is wrong with the value, to follow the argument's name. */
static const char *check_value(struct diagnosis_context *context,
                               const struct launch_argument *argument,
                               const struct source_type *type)
{
    const struct value *value = argument->value;
    bool is_local = type->is_pointer && type->space == SPACE_LOCAL;
    if (is_local && value->kind != VALUE_NULL)
        return "is given a value; a pointer to local memory takes a size and a null value";

    /* OpenCL 3.1 allows a size of 0, so that counts only where it was refused. */
    if (is_local && argument->size == 0 && argument->setter->status == CL_INVALID_ARG_SIZE)
        return "is given a size of 0; this driver needs at least 1 byte of local memory";
    if (value->kind == VALUE_NULL && !type->is_pointer && type->kind != TYPE_UNKNOWN)
        return "is given a null value, which only pointers to memory may have";

    if ((type->kind == TYPE_IMAGE && has_form(context, value->object, FORM_BUFFER)) ||
        (is_buffer_type(type) && has_form(context, value->object, FORM_IMAGE)))
        return phrase(context, "is given %s, but its type is %s",
                      object_phrase(context, value->object), type->written);

    uint64_t flags = type->kind == TYPE_IMAGE ? memory_flags(context, value->object) : 0;
    if (type->is_write_only ? flags & CL_MEM_READ_ONLY
                            : type->is_const && flags & CL_MEM_WRITE_ONLY)
        return phrase(context, "is %s by the kernel, but %s was made with %s",
                      type->is_write_only ? "written" : "read",
                      object_phrase(context, value->object),
                      type->is_write_only ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
    return NULL;
}

static const char *check_argument(struct diagnosis_context *context, const struct launch *launch,
                                  size_t index)
{
    const struct launch_argument *argument = &launch->arguments.items[index];
    const struct source_type *type = &launch_parameter(context, launch, index)->type;
    const char *name =
        phrase(context, "%s of %s", argument_phrase(context, launch, index), launch->name);
    if (!argument->setter)
        return type->written ? phrase(context, "%s was never set", name) : NULL;
    if (argument->setter->id != CALL_clSetKernelArg)
        return NULL;

    uint64_t needed = size_of_parameter(context, launch, index);
    bool is_null_buffer = is_buffer_type(type) && argument->value->kind == VALUE_NULL;
    if (needed && argument->size != needed && !(is_null_buffer && call_succeeded(argument->setter)))
        return phrase(context, "%s is given a size of %" PRIu64 "; its type, %s, needs %" PRIu64,
                      name, argument->size, type->written, needed);

    const char *wrong = check_value(context, argument, type);
    return wrong ? phrase(context, "%s %s", name, wrong) : NULL;
}

static const char *check_setter(struct diagnosis_context *context, const struct launch *launch)
{
    uint64_t index = number_of(launch->call, "index");
    const struct source_function *kernel = kernel_function(context->reader, launch->kernel, NULL);
    size_t count = kernel ? kernel->parameters.count : 0;

    if (count > 0 && index >= count)
        return phrase(context, "index is %" PRIu64 "; %s has only %zu parameter%s, counted from 0",
                      index, launch->name, count, count == 1 ? "" : "s");
    return index < launch->arguments.count ? check_argument(context, launch, index) : NULL;
}

/* ---- Launches */

static const char *check_required_size(struct diagnosis_context *context,
                                       const struct launch *launch)
{
    uint64_t sizes[MAX_DIMENSIONS];
    if (launch->call->status != CL_INVALID_WORK_GROUP_SIZE ||
        !kernel_required_group(context->reader, launch->kernel, sizes))
        return NULL;

    bool matches = true;
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        matches &= sizes[i] == MAX(launch->local[i], 1);
    if (matches)
        return NULL;

    return phrase(
        context,
        "the range is %s; %s requires a local size of (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")",
        keep(context, launch_range_text(launch)), launch->name, sizes[0], sizes[1], sizes[2]);
}

/* Later versions allow empty ranges and uneven groups, so those count only where refused. */
static const char *check_dimension(struct diagnosis_context *context, const struct launch *launch,
                                   int i)
{
    uint64_t global = launch->global[i];
    uint64_t local = launch->local[i];
    int status = launch->call->status;

    if (global == 0 && status == CL_INVALID_GLOBAL_WORK_SIZE)
        return phrase(context, "global[%d] is 0; this driver needs at least 1", i);
    if (local == 0 && call_value(launch->call, MEANS_GROUP)->kind == VALUE_LIST &&
        !call_succeeded(launch->call))
        return phrase(context, "local[%d] is 0; it must be at least 1", i);
    if (local && global % local != 0 && status == CL_INVALID_WORK_GROUP_SIZE)
        return phrase(context,
                      "global[%d] is %" PRIu64 "; it must be a multiple of local[%d], %" PRIu64, i,
                      global, i, local);
    if (launch->offset[i] + global < global)
        return phrase(context, "offset[%d] plus global[%d] does not fit in a size_t", i, i);
    return NULL;
}

static const char *check_range(struct diagnosis_context *context, const struct launch *launch)
{
    uint64_t dimensions = number_of(launch->call, "dimensions");
    if (dimensions < 1 || dimensions > MAX_DIMENSIONS)
        return phrase(context, "dimensions is %" PRIu64 "; it must be 1, 2 or 3", dimensions);

    uint64_t group = 1;
    for (int i = 0; i < launch->dimensions; i++)
        group = multiply_add(group, launch->local[i], 0);

    uint64_t limit = context->report->device.max_work_group_size;
    if (limit && group > limit && !call_succeeded(launch->call))
        return phrase(context,
                      "a work-group has %" PRIu64 " work-items; the device allows %" PRIu64, group,
                      limit);

    for (int i = 0; i < launch->dimensions; i++)
        REQUIRE(check_dimension(context, launch, i));
    return check_required_size(context, launch);
}

static const char *check_launch(struct diagnosis_context *context, const struct launch *launch)
{
    if (launch->call->id == CALL_clEnqueueNDRangeKernel)
        REQUIRE(check_range(context, launch));

    /* A driver that took the launch had all its arguments, whatever the trace has lost. */
    for (size_t i = 0; i < launch->arguments.count; i++) {
        if (launch->arguments.items[i].setter || !call_succeeded(launch->call))
            REQUIRE(check_argument(context, launch, i));
    }
    return NULL;
}

const char *broken_kernel_condition(struct diagnosis_context *context, const struct call *call)
{
    if (call->id == CALL_clCreateKernel)
        return check_kernel_name(context, call);
    if (call->id != CALL_clSetKernelArg && !call_has(call, EFFECT_LAUNCH))
        return NULL;

    SCOPED(launch) launch = {0};
    if (!context_launch(context, call, &launch))
        return NULL;
    return call_has(call, EFFECT_LAUNCH) ? check_launch(context, &launch)
                                         : check_setter(context, &launch);
}
