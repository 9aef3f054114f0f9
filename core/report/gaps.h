/* What a report lacks, and what stands out in what it has. The caller clears each list. */
#pragma once

#include "core/report/report.h"

/* Phrases such as "no backtrace", "no device" and "no symbols". Empty where nothing is missing. */
struct string_list report_gaps(const struct report *report);

/* For each of those, in the same order, a sentence that asks the reporter for it. */
struct string_list report_requests(const struct report *report);

/*
 * Phrases such as "build_options is null in load_program at load.c:14", innermost first, for the
 * null pointers that may explain the fault. Those that OpenCL allows are left out.
 */
struct string_list report_null_arguments(const struct report *report);
