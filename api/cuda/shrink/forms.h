#pragma once

#include "core/edit/shrinking.h"

/* For struct api_shrinking: source with plain entries, source as it is, and PTX, as far as known.
 */
GPtrArray *cuda_editable_forms(const struct trace *trace, size_t index);
