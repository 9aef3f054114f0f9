/*
 * Hides who and where a report came from. Any path outside the system's folders keeps only its last
 * name, so that a home is hidden wherever it lies. Users' names are learnt from the report's paths,
 * and this machine's user and host are hidden as well. The caller frees each string.
 */
#pragma once

#include "core/report.h"

struct privacy;

struct privacy *privacy_new(const struct report *report);
void privacy_free(struct privacy *privacy);
DEFINE_AUTO(privacy)

char *privacy_hide(const struct privacy *privacy, const char *text);

/* Changes only the comments and string literals of OpenCL C, and keeps its lines. */
char *privacy_hide_in_source(const struct privacy *privacy, const char *source);
