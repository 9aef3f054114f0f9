/* For a failed build the checker's compiler can stand in, and it starts far more quickly. */
#pragma once

#include "minimizer/oracle/same_bug.h"

/* Makes the checker the bug's cheapest judge, if it refuses the trace in the same words. */
bool failed_build_use_checker(struct same_bug *bug, const struct trace *trace);
