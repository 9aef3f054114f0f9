/* Where a report's fault lies for its user: in the kernel, in the range, and in the host's code. */
#pragma once

#include "core/report/findings.h"

/* An object with `api`, `location`, `work_item` and `caller`, each null where it is not known. */
json_t *place_to_json(const struct report *report, const struct diagnosis *diagnosis);
