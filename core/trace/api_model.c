#include "core/trace/api_model.h"

const char *status_name(int status)
{
    const char *name = NULL;
    for (int api = 0; !name && api < API_ID_COUNT; api++)
        name = api_models[api]->constant_name(CONSTANTS_STATUS, status);
    return name;
}
