#include "core/trace/table.h"

#include <stddef.h>
#include <string.h>

const char *const object_kind_names[] = {
    "none",   "platform", "device", "context", "queue", "mem",      "sampler", "program",
    "kernel", "event",    "host",   "mapping", "svm",   "callback", NULL,
};

int api_find_call(const char *name)
{
    for (int id = 0; name && id < api_call_count; id++) {
        if (strcmp(api_calls[id].name, name) == 0)
            return id;
    }
    return API_NONE;
}

int api_find_parameter(call_id id, const char *name)
{
    for (int i = 0; i < api_calls[id].parameter_count; i++) {
        if (strcmp(api_calls[id].parameters[i].name, name) == 0)
            return i;
    }
    return API_NONE;
}

int api_find_role(call_id id, enum api_role role)
{
    for (int i = 0; i < api_calls[id].parameter_count; i++) {
        if (api_calls[id].parameters[i].role == role)
            return i;
    }
    return API_NONE;
}

int api_find_meaning(call_id id, enum api_meaning meaning)
{
    for (int i = 0; i < api_calls[id].parameter_count; i++) {
        if (api_calls[id].parameters[i].meaning == meaning)
            return i;
    }
    return API_NONE;
}
