/* Which build of a program or library a frame lies in. */
#pragma once

#include "core/report/report.h"

/* As the report gives it; NULL where it gives none, or several. */
const char *frame_build_id(const struct report *report, const struct frame *frame);
