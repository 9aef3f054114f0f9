/* Conditions on making kernels, on their arguments and on launches. */
#include "api/opencl/table/calls.h"
#include "diagnosis/parameters.h"
#include "diagnosis/specification/specification.h"
#include "source/text/declarations.h"

static const char *check_kernel_name(struct diagnosis_context *context, const struct call *call)
{
    const char *name = keep(context, value_text(call_argument(call, "name")));
    if (!name)
        return "the kernel's name is null";
    if (call->status != CL_INVALID_KERNEL_NAME)
        return NULL;

    SCOPED(program_list) units = program_units(context->trace, call->arguments[0].object);
    FOR_EACH (unit, units) {
        SCOPED(source) source = program_source(context->trace, *unit);
        SCOPED(kernel_declaration) declaration = {0};
        if (!source.text || kernel_declaration_find(source.text, name, &declaration))
            return NULL;
    }
    return phrase(context, "the program has no kernel called `%s`", name);
}

/* ---- Arguments */

/* Macros and conditionals may hide parameters, and then the launch has names for none. */
static size_t count_parameters(const struct launch *launch)
{
    size_t count = 0;
    FOR_EACH (argument, launch->arguments)
        count += argument->type != NULL;
    return count;
}

/* The size that clSetKernelArg must be given, or 0 where that is open or not known. */
static uint64_t size_of_parameter(struct diagnosis_context *context, const struct launch *launch,
                                  const struct launch_argument *argument)
{
    enum parameter_kind kind = parameter_kind(argument);
    if (kind == PARAMETER_BUFFER || kind == PARAMETER_IMAGE || kind == PARAMETER_SAMPLER)
        return sizeof(cl_mem);
    if (!argument->type || strchr(argument->type, '*') || parameter_is(argument, "pipe"))
        return 0;

    SCOPED(source) source = program_source(context->trace, launch->program);
    g_autofree char *options = program_options(context->trace, launch->program);
    struct number_type type;
    if (!number_type_find(argument->type, source.text, options, &type))
        return 0;

    /* A typedef may stand in an #if, so the driver must agree with what the tokens show. */
    bool is_sure = kind == PARAMETER_NUMBER || argument->setter->status == CL_INVALID_ARG_SIZE;
    return is_sure ? type.size * (type.width == 3 ? 4 : type.width) : 0;
}

/* What is wrong with the value, to follow the argument's name. */
static const char *check_value(struct diagnosis_context *context,
                               const struct launch_argument *argument)
{
    enum parameter_kind kind = parameter_kind(argument);
    const struct value *value = argument_value(argument);
    uint64_t flags = memory_flags(context, value->object);

    if (kind == PARAMETER_LOCAL && value->kind != VALUE_NULL)
        return "is given a value; a pointer to local memory takes a size and a null value";

    /* OpenCL 3.1 allows a size of 0, so that counts only where it was refused. */
    if (kind == PARAMETER_LOCAL && number_of(argument->setter, "size") == 0 &&
        argument->setter->status == CL_INVALID_ARG_SIZE)
        return "is given a size of 0; this driver needs at least 1 byte of local memory";
    if (value->kind == VALUE_NULL && kind != PARAMETER_UNKNOWN && kind != PARAMETER_BUFFER &&
        kind != PARAMETER_LOCAL)
        return "is given a null value, which only pointers to memory may have";

    if ((kind == PARAMETER_IMAGE && is_buffer(context, value->object)) ||
        (kind == PARAMETER_BUFFER && is_image(context, value->object)))
        return phrase(context, "is given %s, but its type is %s",
                      object_phrase(context, value->object), argument->type);

    bool is_written = parameter_is(argument, "write_only");
    if (kind == PARAMETER_IMAGE && flags & (is_written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY) &&
        !parameter_is(argument, "[A-Z_]+"))
        return phrase(context, "is %s by the kernel, but %s was made with %s",
                      is_written ? "written" : "read", object_phrase(context, value->object),
                      is_written ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
    return NULL;
}

static const char *check_argument(struct diagnosis_context *context, const struct launch *launch,
                                  size_t index)
{
    const struct launch_argument *argument = &launch->arguments.items[index];
    const char *name =
        phrase(context, "%s of %s", argument_phrase(context, launch, index), launch->name);
    if (!argument->setter)
        return argument->type ? phrase(context, "%s was never set", name) : NULL;
    if (argument->setter->id != CALL_clSetKernelArg)
        return NULL;

    uint64_t given = number_of(argument->setter, "size");
    uint64_t needed = size_of_parameter(context, launch, argument);
    bool is_null_buffer = parameter_kind(argument) == PARAMETER_BUFFER &&
                          argument_value(argument)->kind == VALUE_NULL;
    if (needed && given != needed && !(is_null_buffer && call_succeeded(argument->setter)))
        return phrase(context, "%s is given a size of %" PRIu64 "; its type, %s, needs %" PRIu64,
                      name, given, argument->type, needed);

    const char *wrong = check_value(context, argument);
    return wrong ? phrase(context, "%s %s", name, wrong) : NULL;
}

static const char *check_setter(struct diagnosis_context *context, const struct launch *launch)
{
    uint64_t index = number_of(launch->call, "index");
    size_t count = count_parameters(launch);

    if (count > 0 && index >= count)
        return phrase(context, "index is %" PRIu64 "; %s has only %zu parameter%s, counted from 0",
                      index, launch->name, count, count == 1 ? "" : "s");
    return index < launch->arguments.count ? check_argument(context, launch, index) : NULL;
}

/* ---- Launches */

static const char *check_required_size(struct diagnosis_context *context,
                                       const struct launch *launch)
{
    if (launch->call->status != CL_INVALID_WORK_GROUP_SIZE)
        return NULL;

    SCOPED(outline) outline = outline_of(context->trace, launch->program);
    const struct function *kernel = outline_function(&outline, launch->name);
    size_t at = kernel ? kernel->body.first - 1 : 0;
    while (at > 0 && !outline_has(&outline, at, "}") && !outline_has(&outline, at, ";") &&
           !outline_has(&outline, at, "reqd_work_group_size"))
        at--;
    if (!outline_has(&outline, at, "reqd_work_group_size") || !outline_has(&outline, at + 1, "("))
        return NULL;

    struct span inside = outline_inside(&outline, at + 1);
    SCOPED(span_list) sizes = outline_split(&outline, inside);
    bool matches = true;
    for (size_t i = 0; i < MIN(sizes.count, MAX_DIMENSIONS); i++) {
        /* A macro or an expression may stand for any size. */
        g_autofree char *text = outline_text(&outline, sizes.items[i]);
        guint64 size = 0;
        if (g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &size, NULL))
            matches = matches && size == MAX(launch->local[i], 1);
    }
    if (matches)
        return NULL;

    return phrase(context, "the range is %s; %s requires a local size of (%s)",
                  keep(context, launch_range_text(launch)), launch->name,
                  keep(context, outline_text(&outline, inside)));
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
    if (!launch_describe(context->trace, call, &launch))
        return NULL;
    return call_has(call, EFFECT_LAUNCH) ? check_launch(context, &launch)
                                         : check_setter(context, &launch);
}
