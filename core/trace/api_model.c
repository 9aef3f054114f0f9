#include "core/trace/api_model.h"

const char *status_name(int status)
{
    const char *name = NULL;
    for (int api = 0; !name && api < API_ID_COUNT; api++)
        name = api_models[api]->constant_name(CONSTANTS_STATUS, status);
    return name;
}

const char *object_word(enum api_id api, enum object_kind kind)
{
    const char *const *own = api_models[api]->words.objects;
    return (own ? own[kind] : NULL) ?: object_kind_names[kind];
}
