/* Gives names and lines to the frames that a report has only as addresses. */
#pragma once

#include "core/report/report.h"
#include "stack/debug_file.h"

/* The build ids of the modules in which a thread's or a call site's frame has no line. */
struct string_list report_unnamed_builds(const struct report *report);

/* Names the frames of that build, and adds those inlined there. Says whether any has changed. */
bool report_name_build(struct report *report, const char *build_id, struct debug_file *file);
