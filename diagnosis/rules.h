/* What every rule includes. A rule gives false, or ends with `return conclude(...)`. */
#pragma once

#include <inttypes.h>

#include "api/opencl/table/types.h"
#include "diagnosis/context.h"
#include "diagnosis/phrases.h"

#define RULE(name) bool rule_##name(struct diagnosis_context *context);
#include "diagnosis/rules.def"
#undef RULE
