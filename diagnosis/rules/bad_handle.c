/* The call at fault was given a handle that no call returned, or one of the wrong kind. */
#include "diagnosis/rules/rules.h"

static bool check_handle(struct diagnosis_context *context, const struct api_parameter *parameter,
                         const struct value *handle)
{
    const char *call = call_phrase(context, context->call);
    const char *role = parameter->meaning == MEANS_WAIT_LIST
                           ? "in its wait list"
                           : phrase(context, "as its %s", parameter->name);

    if (handle->kind == VALUE_WILD) {
        /* A function that is not recorded may have returned it. */
        enum certainty certainty =
            has_call(context->trace, EFFECT_UNREPLAYABLE) ? BLAMES_NOBODY : SHOWS_VIOLATION;
        return conclude(context, certainty,
                        "%s is given 0x%" PRIx64 " %s, a handle that was never returned by any "
                        "%s call.",
                        call, handle->number, role, api_title(context));
    }

    if (handle->kind != VALUE_OBJECT ||
        trace_object_kind(context->trace, handle->object) == parameter->kind)
        return false;

    cite_call(context, "Made by", model_object(context->model, handle->object)->maker);
    return conclude(
        context, SHOWS_VIOLATION, "%s is given %s %s, a handle of the wrong kind: it needs a%s %s.",
        call, object_phrase(context, handle->object), role,
        parameter->kind == OBJECT_EVENT ? "n" : "",
        parameter->kind == OBJECT_MEM ? "memory object" : object_kind_names[parameter->kind]);
}

static bool check_parameter(struct diagnosis_context *context, int position)
{
    const struct api_parameter *parameter = &call_api(context->call)->parameters[position];
    const struct value *value = &context->call->arguments[position];
    if (parameter->role == ROLE_HANDLE)
        return check_handle(context, parameter, value);

    FOR_EACH (item, value->list) {
        if (parameter->role == ROLE_HANDLES && check_handle(context, parameter, item))
            return true;
    }
    return false;
}

bool rule_bad_handle(struct diagnosis_context *context)
{
    for (int i = 0; context->call && i < call_api(context->call)->parameter_count; i++) {
        if (check_parameter(context, i)) {
            cite_call(context, "The call:", context->call);
            return true;
        }
    }
    return false;
}
