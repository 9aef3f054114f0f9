/* Completes the report of a program that ended after a failed call, or finds that it got past it.
 */
#pragma once

#include "core/journal/crash.h"
#include "core/report/report.h"

/* The failed call's site becomes the report's stack, as the process has long left it. */
void failure_add_stack(struct report *report, const struct call *call,
                       const struct crash_failure *failure);

/* Whether the program ended for another reason than the call at fault. */
bool failure_was_handled(const struct report *report, const struct journal_crash *crash);
