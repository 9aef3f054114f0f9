/* A second run can keep the exact inputs of one kernel, where an API's recorder is able to. */
#pragma once

#include "core/report/report.h"

/* The symbol of the kernel at fault, or NULL where there can be no focus. The caller frees it. */
char *focus_symbol(const struct report *report);

/* Whether there can be one, and the report lacks inputs of that launch. */
bool focus_would_help(const struct report *report);
