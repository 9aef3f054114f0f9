#include "core/trace/check.h"

#include <inttypes.h>

#define KIND(name) (1u << VALUE_##name)
#define ANYWHERE (KIND(NULL) | KIND(WILD))
#define MOST_CHANGES 1024
#define LARGEST_REPEAT (UINT64_C(1) << 40)

/* The kinds that a parameter's value may have, and those of its items where it is a list. */
static const struct {
    unsigned whole;
    unsigned items;
} suitable[] = {
    [ROLE_NUMBER] = {KIND(NUMBER), 0},
    [ROLE_HANDLE] = {KIND(OBJECT), 0},
    [ROLE_HANDLES] = {KIND(LIST), KIND(OBJECT)},
    [ROLE_NEW_HANDLE] = {KIND(OBJECT) | KIND(OUTPUT), 0},
    [ROLE_NEW_HANDLES] = {KIND(LIST) | KIND(OUTPUT), KIND(OBJECT)},
    [ROLE_SIZES] = {KIND(LIST), KIND(NUMBER)},
    [ROLE_PROPERTIES] = {KIND(LIST), KIND(NUMBER) | KIND(OBJECT)},
    [ROLE_IMAGE_FORMAT] = {KIND(LIST), KIND(NUMBER)},
    [ROLE_IMAGE_DESC] = {KIND(LIST), KIND(NUMBER) | KIND(OBJECT)},
    [ROLE_STRING] = {KIND(BYTES), 0},
    [ROLE_STRINGS] = {KIND(LIST), KIND(BYTES)},
    [ROLE_LENGTHS] = {KIND(OUTPUT), 0},
    [ROLE_BYTES] = {KIND(BYTES) | KIND(LIST), KIND(POINTER)},
    [ROLE_KERNEL_ARGUMENT] = {KIND(BYTES), 0},
    [ROLE_LAUNCH_ARGUMENTS] = {KIND(LIST), KIND(BYTES) | KIND(POINTER)},
    [ROLE_READ_POINTER] = {KIND(POINTER), 0},
    [ROLE_WRITE_POINTER] = {KIND(POINTER), 0},
    [ROLE_POINTER] = {KIND(POINTER), 0},
    [ROLE_POINTERS] = {KIND(LIST), KIND(POINTER)},
    [ROLE_OUTPUT] = {KIND(OUTPUT), 0},
    [ROLE_STATUS] = {KIND(OUTPUT), 0},
    [ROLE_CALLBACK] = {KIND(OBJECT), 0},
    [ROLE_USER_DATA] = {0, 0},
};

static bool is_sound(const struct trace *trace, const struct value *value, unsigned kinds)
{
    bool needs_object = value->kind == VALUE_OBJECT || value->kind == VALUE_POINTER;
    if ((needs_object || value->object) && !trace_object(trace, value->object))
        return false;
    return ((kinds | ANYWHERE) & 1u << value->kind) != 0;
}

static bool suits(const struct trace *trace, const struct value *value, enum api_role role)
{
    FOR_EACH (item, value->list) {
        if (!is_sound(trace, item, suitable[role].items))
            return false;
    }
    return is_sound(trace, value, suitable[role].whole);
}

static struct error *check_call(const struct trace *trace, const struct call *call,
                                uint64_t previous)
{
    if (call->began <= previous || call->began > INT64_MAX)
        return error_new(ERROR_INVALID, "it is out of order");
    if (!call_has(call, EFFECT_HOST) && call_api(call)->api != trace_api(trace))
        return error_new(ERROR_INVALID, "it is of another API than the calls before it");
    if (call->repeats > LARGEST_REPEAT)
        return error_new(ERROR_INVALID, "it repeats too often");
    if (call->callback && !trace_object(trace, call->callback))
        return error_new(ERROR_INVALID, "its callback is unknown");
    if (!is_sound(trace, &call->result, KIND(OBJECT)))
        return error_new(ERROR_INVALID, "its result is no known object");

    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        const struct api_parameter *parameter = &call_api(call)->parameters[i];
        if (!suits(trace, &call->arguments[i], parameter->role))
            return error_new(ERROR_INVALID, "`%s` has a value that it cannot have",
                             parameter->name);
    }
    return NULL;
}

struct error *trace_check(const struct trace *trace)
{
    uint32_t last_id = 0;
    FOR_EACH (object, trace->objects) {
        if (object->id <= last_id || object->id > INT32_MAX)
            return error_new(ERROR_INVALID, "object %" PRIu32 " is out of order", object->id);
        last_id = object->id;
    }

    FOR_EACH (setting, trace->environment) {
        if (!setting->name || !setting->value)
            return error_new(ERROR_INVALID, "a setting lacks its name or value");
    }

    if (trace->changes.count > MOST_CHANGES)
        return error_new(ERROR_TOO_LARGE, "the trace has more than %d changes", MOST_CHANGES);

    uint64_t previous = 0;
    FOR_EACH (call, trace->calls) {
        TRY(error_wrap(check_call(trace, *call, previous), "call %" PRIu64 ", %s", (*call)->began,
                       call_api(*call)->name));
        previous = (*call)->began;
    }
    return NULL;
}
