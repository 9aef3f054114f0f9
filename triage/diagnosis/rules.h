/* What every rule includes. A rule gives false, or ends with `return conclude(...)`. */
#pragma once

#include <inttypes.h>

#include "core/api_types.h"
#include "triage/diagnosis/inquiry.h"
#include "triage/diagnosis/phrases.h"

#define RULE(name) bool rule_##name(struct inquiry *inquiry);
#include "triage/diagnosis/rules.def"
#undef RULE
