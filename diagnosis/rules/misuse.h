/* Misuses of the API that one call shows, whether or not anything came of them. */
#pragma once

#include "diagnosis/context/context.h"

/* Tries each such rule on the call at fault, and gives true as conclude() does. It runs nothing. */
bool find_misuse(struct diagnosis_context *context);

/* Whether the call is given an object after its last release, if only as a kernel's argument. */
bool call_uses_ended_object(const struct model *model, const struct call *call);
