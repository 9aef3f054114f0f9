/* Programs that came compiled, as modules. */
#pragma once

#include "core/model/launch.h"

/* NULL for a program that is none. The trace owns it. */
GBytes *program_module(const struct trace *trace, uint32_t program);

/* Takes over the bytes, for a program that is one. */
void program_set_module(struct trace *trace, uint32_t program, GBytes *module);

/* As trace_keep_range_ids() does for one that has its source. Any other program stays as it is. */
void module_keep_range_ids(struct trace *trace, const struct launch *launch);
