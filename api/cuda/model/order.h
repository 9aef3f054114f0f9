/* The order among CUDA's streams, in which the legacy stream and all blocking ones wait for each
 * other. */
#pragma once

#include "core/model/model.h"

/* Whether the command `first` is over before the later `second` starts. It takes linear time. */
bool cuda_comes_before(const struct model *model, const struct call *first,
                       const struct call *second);
