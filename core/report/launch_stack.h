/* The call that notices a device's fault is seldom near the launch that caused it. */
#pragma once

#include "core/report/report.h"

/* Where the API's faults come late, puts the stack of the launch at fault before all threads. */
void report_put_launch_first(struct report *report);
