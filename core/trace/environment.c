#include "core/trace/environment.h"

enum {
    VALUE_LIMIT = 64
};

static const char *const allowed_names[] = {
#define DRIVER_SETTING(name) name,
#include "api/opencl/table/driver_settings.def"
    NULL,
};

/* Numbers, words and lists of them: nothing that could be a path or a flag. */
static bool is_plain(const char *value)
{
    size_t length = strspn(value, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.,");
    return g_ascii_isalnum(value[0]) && value[length] == '\0' && length <= VALUE_LIMIT;
}

bool environment_is_allowed(const char *name, const char *value)
{
    return name && value && g_strv_contains(allowed_names, name) && is_plain(value);
}

void environment_keep_allowed(struct trace *trace, const char *const *variables)
{
    for (const char *const *name = allowed_names; *name; name++) {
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
