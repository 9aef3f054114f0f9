/*
 * Whose bug it is. The application's only with a shown violation; the driver's only where the fault
 * replays, the checks ran clean and another implementation passes. A wrong blame is far worse than
 * none.
 */
#pragma once

#include "diagnosis/context/context.h"

/* From the rule's certainty. Where it suspects the driver, the evidence gets the reason. */
enum blame assign_blame(struct diagnosis_context *context, enum certainty certainty);
