/* A kernel's argument must be a memory object or a sampler, and was set to something else. */
#include "api/opencl/rules/own_rules.h"

/* What the argument was set to, if that is not a handle of the kind; else NULL. */
static const char *wrong_value(struct diagnosis_context *context, const struct value *value,
                               enum object_kind wanted)
{
    if (value->object) {
        if (trace_object_kind(context->trace, value->object) == wanted)
            return NULL;
        return phrase(context, "%s, a handle of the wrong kind",
                      object_phrase(context, value->object));
    }

    uint64_t handle = 0;
    if (value->exactness != DATA_EXACT || value_byte_count(value) != sizeof handle)
        return NULL;

    memcpy(&handle, g_bytes_get_data(value->bytes, NULL), sizeof handle);
    if (handle == 0)
        return NULL;
    return phrase(context, "0x%" PRIx64 ", which was never returned by any OpenCL call", handle);
}

static bool check_argument(struct diagnosis_context *context, size_t index)
{
    const struct launch *launch = &context->launch;
    const struct launch_argument *argument = &launch->arguments.items[index];
    const struct source_type *type = bound_type(context, argument);

    bool is_memory = type->is_pointer ? type->space == SPACE_GLOBAL || type->space == SPACE_CONSTANT
                                      : type->kind == TYPE_IMAGE;
    bool is_used = argument->setter == context->call || is_about_launch(context);
    if (!is_used || !argument->setter || argument->setter->id != CALL_clSetKernelArg ||
        !(is_memory || type->kind == TYPE_SAMPLER))
        return false;

    const char *wrong =
        wrong_value(context, argument->value, is_memory ? OBJECT_MEM : OBJECT_SAMPLER);
    if (!wrong)
        return false;

    cite_call(context, "Set by", argument->setter);
    add_evidence(context, "Its type is %s, so clSetKernelArg needs the address of a %s.",
                 type->written, is_memory ? "cl_mem" : "cl_sampler");
    return conclude(
        context, has_call(context->trace, EFFECT_UNREPLAYABLE) ? BLAMES_NOBODY : SHOWS_VIOLATION,
        "%s of kernel %s is not a %s: %s sets it to %s.",
        capitalized(context, argument_phrase(context, launch, index)), launch->name,
        is_memory ? "memory object" : "sampler", call_phrase(context, argument->setter), wrong);
}

bool rule_bad_argument(struct diagnosis_context *context)
{
    for (size_t i = 0; i < context->launch.arguments.count; i++) {
        if (check_argument(context, i))
            return true;
    }
    return false;
}
