/* The call at fault was given a handle that no call returned, or one of the wrong kind. */
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/rules.h"

static bool check_handle(struct inquiry *inquiry, const struct api_parameter *parameter,
                         const struct value *handle)
{
    const char *call = call_phrase(inquiry, inquiry->call);
    const char *role = strcmp(parameter->name, "wait_list") == 0
                           ? "in its wait list"
                           : phrase(inquiry, "as its %s", parameter->name);

    if (handle->kind == VALUE_WILD) {
        /* A function that is not recorded may have returned it. */
        enum verdict verdict = has_foreign_calls(inquiry) ? VERDICT_OPEN : VERDICT_VIOLATION;
        return conclude(inquiry, verdict,
                        "%s is given 0x%" PRIx64 " %s, a handle that was never returned by any "
                        "OpenCL call.",
                        call, handle->number, role);
    }

    if (handle->kind != VALUE_OBJECT ||
        trace_object_kind(inquiry->trace, handle->object) == parameter->kind)
        return false;

    cite_call(inquiry, "Made by", maker_of(inquiry, handle->object));
    return conclude(
        inquiry, VERDICT_VIOLATION,
        "%s is given %s %s, a handle of the wrong kind: it needs a%s %s.", call,
        object_phrase(inquiry, handle->object), role, parameter->kind == OBJECT_EVENT ? "n" : "",
        parameter->kind == OBJECT_MEM ? "memory object" : object_kind_names[parameter->kind]);
}

static bool check_parameter(struct inquiry *inquiry, int position)
{
    const struct api_parameter *parameter = &call_api(inquiry->call)->parameters[position];
    const struct value *value = &inquiry->call->arguments[position];
    if (parameter->role == ROLE_HANDLE)
        return check_handle(inquiry, parameter, value);

    FOR_EACH (item, value->list) {
        if (parameter->role == ROLE_HANDLES && check_handle(inquiry, parameter, item))
            return true;
    }
    return false;
}

bool rule_bad_handle(struct inquiry *inquiry)
{
    for (int i = 0; inquiry->call && i < call_api(inquiry->call)->parameter_count; i++) {
        if (check_parameter(inquiry, i)) {
            cite_call(inquiry, "The call:", inquiry->call);
            return true;
        }
    }
    return false;
}
