#include "core/api.h"

#include <stddef.h>
#include <string.h>

const char *const object_kind_names[] = {
    "none",   "platform", "device", "context", "queue", "mem",      "sampler", "program",
    "kernel", "event",    "host",   "mapping", "svm",   "callback", NULL,
};

/* clang-format off */
#define QUOTED(...) #__VA_ARGS__
#define PARAMETER(call, c_type, c_name, ROLE, counted_by, ...) \
    {.type = QUOTED(c_type), .name = #c_name, .role = ROLE_##ROLE, \
     .length = call##_##counted_by, __VA_ARGS__}
#define RESULT(type, RESULT, KIND) QUOTED(type), RESULT_##RESULT, OBJECT_##KIND

/* ARG_VOID is the one parameter without a name. */
#define IS_NAMED(call, type, name, ...) (sizeof #name > 1)
#define FIRST(first, ...) first
#define COUNT(name, ...) (API_COUNT(__VA_ARGS__) * API_APPLY(IS_NAMED, name, FIRST(__VA_ARGS__)))

const struct api_call api_calls[CALL_COUNT] = {
#define API_CALL(name, version, traits, result, ...) \
    {#name, version, traits, RESULT result, COUNT(name, __VA_ARGS__), \
     (const struct api_parameter[]){API_EACH(PARAMETER, name, __VA_ARGS__)}},
#define HOST_STEP API_CALL
#include "core/api_calls.def"
};
/* clang-format on */

int api_find_call(const char *name)
{
    for (int id = 0; name && id < CALL_COUNT; id++) {
        if (strcmp(api_calls[id].name, name) == 0)
            return id;
    }
    return API_NONE;
}

int api_find_parameter(enum call_id id, const char *name)
{
    for (int i = 0; i < api_calls[id].parameter_count; i++) {
        if (strcmp(api_calls[id].parameters[i].name, name) == 0)
            return i;
    }
    return API_NONE;
}

int api_find_role(enum call_id id, enum api_role role)
{
    for (int i = 0; i < api_calls[id].parameter_count; i++) {
        if (api_calls[id].parameters[i].role == role)
            return i;
    }
    return API_NONE;
}
