/* Makes a report of a core file: a full one where its process was recorded, else of its stacks. */
#pragma once

#include "core/report/report.h"

/* The report is untrusted, and its id follows from the core. `executable` may be NULL. */
MUST_CHECK struct error *report_from_core(int descriptor, const char *executable,
                                          struct report **report);
