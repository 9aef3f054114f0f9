/*
 * Finds the files that a report's programs came from. A driver is given only text, so the files are
 * sought near the application and told by their contents.
 */
#pragma once

#include "core/report/report.h"

/*
 * Gives programs that were made from source their excerpts, and one that came compiled, as headers,
 * the files that its debug information names. `process` is 0 for one that has died.
 */
void source_files_find(struct report *report, int process);
