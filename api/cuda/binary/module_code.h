/* The PTX that came with a module of a trace, in its image or beside it. */
#pragma once

#include "core/trace/call.h"

bool module_has_ptx(const struct call *load);

/* NULL where it has none. The caller frees it. */
char *module_ptx(const struct call *load);
