#include "cli/sandbox_option.h"

#include "process/sandbox.h"

gboolean waive_sandbox(G_GNUC_UNUSED const char *option, G_GNUC_UNUSED const char *value,
                       G_GNUC_UNUSED void *data, G_GNUC_UNUSED GError **failure)
{
    return g_setenv(SANDBOX_SETTING, "off", TRUE);
}
