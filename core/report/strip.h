/* Takes out of a report all that lies beyond a level of content. */
#pragma once

#include "core/report/report.h"

/* Argument values in frames are data, whatever level the report claims to have. */
void report_strip(struct report *report, enum report_content content);
