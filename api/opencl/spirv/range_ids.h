/* Has a module's kernels see the ids and sizes of a whole launch, whatever part of it they run on.
 */
#pragma once

#include "api/opencl/spirv/module.h"
#include "core/model/launch.h"

/* Whether it takes all its ids and sizes in ways that can be changed so. */
bool spirv_can_keep_range_ids(const struct spirv *module);

/* NULL where nothing needs to be changed, or can be. */
GBytes *spirv_with_range_ids(GBytes *bytes, const struct launch *launch);
