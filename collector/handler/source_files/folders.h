/* The folders in which an application may keep the files of its kernels. */
#pragma once

#include "core/report/report.h"

/*
 * Absolute paths, the likeliest first: where its arguments, its environment and its executable
 * point, where it runs, and where the code that made its calls lies. `process` is 0 for one that
 * has died; this process, which started it, then stands in for it.
 */
struct string_list source_folders(const struct report *report, int process);

/* Whether the name ends as that of a source file of the report's API does. */
bool has_source_suffix(const struct report *report, const char *name);
bool has_header_suffix(const char *name);
