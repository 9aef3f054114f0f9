/* The last cause of a mismatch that is tried: one driver's compiler, which needs evidence. */
#pragma once

#include "diagnosis/mismatch/causes.h"

/* Always concludes: that the cause is not known, where the evidence falls short. */
mismatch_cause cause_compiler;
