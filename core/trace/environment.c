#include "core/trace/environment.h"

#include "core/trace/api_model.h"

enum {
    VALUE_LIMIT = 64
};

static bool is_known(const char *name)
{
    for (int api = 0; api < API_ID_COUNT; api++) {
        if (g_strv_contains(api_models[api]->settings, name))
            return true;
    }
    return false;
}

/* Numbers, words and lists of them: nothing that could be a path or a flag. */
static bool is_plain(const char *value)
{
    size_t length = strspn(value, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.,");
    return g_ascii_isalnum(value[0]) && value[length] == '\0' && length <= VALUE_LIMIT;
}

bool environment_is_allowed(const char *name, const char *value)
{
    return name && value && is_known(name) && is_plain(value);
}

void environment_keep_allowed(struct trace *trace, const char *const *variables)
{
    for (const char *const *name = api_models[trace_api(trace)]->settings; *name; name++) {
        const char *value = g_environ_getenv((char **)variables, *name);
        if (environment_is_allowed(*name, value))
            *list_add(&trace->environment) = (struct pair){g_strdup(*name), g_strdup(value)};
    }
}

bool host_change_is_allowed(const struct host_change *change)
{
    return change->kind != CHANGE_SETTING ||
           environment_is_allowed(change->name, change->value ?: "0");
}
