/* What every rule includes. See struct rule for what a rule does. */
#pragma once

#include <inttypes.h>

#include "diagnosis/context/phrases.h"
#include "diagnosis/experiments/legal_uses.h"

#define RULE(function, name) bool function(struct diagnosis_context *context);
#include "diagnosis/rules/rules.def"
#undef RULE
