/*
 * The environment variables that a report keeps and a replay sets: drivers' settings that change
 * how kernels compile or run. A report may be a stranger's, so none can name a path or load code.
 */
#pragma once

#include "core/trace/trace.h"

/* Both the name and the value must pass. */
bool environment_is_allowed(const char *name, const char *value);

/* Adds those of the NAME=VALUE strings that are allowed, sorted by name. NULL ends them. */
void environment_keep_allowed(struct trace *trace, const char *const *variables);

/* True but for a setting that is not allowed. */
bool host_change_is_allowed(const struct host_change *change);
