/* The row of `options` for every verb that compiles or runs a report's contents. */
#pragma once

#include "cli/verb.h"

/* Sets SANDBOX_SETTING, for this process and its children. */
gboolean waive_sandbox(const char *option, const char *value, void *data, GError **failure);

/* clang-format off */
#define OPTION_NO_SANDBOX \
    {"no-sandbox", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, waive_sandbox, \
     "run a stranger's report unconfined, with all your rights", NULL}
/* clang-format on */
