/*
 * Hides who and where a report came from: home folders, users' names and hosts' names. They are
 * this machine's, and those that the report's own text shows. The caller frees each result.
 */
#pragma once

#include "core/report/report.h"

struct privacy;

struct privacy *privacy_new(const struct report *report);
void privacy_free(struct privacy *privacy);
DEFINE_AUTO(privacy)

/* The rest of a path stays, as it tells whose code a frame is. */
char *privacy_hide_names(const struct privacy *privacy, const char *text);

/* For people. Any path outside the system's folders also loses all but its last name. */
char *privacy_hide(const struct privacy *privacy, const char *text);

/* The same two for OpenCL C. They leave its code and its lines as they are. */
char *privacy_hide_names_in_source(const struct privacy *privacy, const char *source);
char *privacy_hide_in_source(const struct privacy *privacy, const char *source);

/* A copy of the same size with names overwritten; NULL where the bytes hold none. */
GBytes *privacy_hide_in_bytes(const struct privacy *privacy, GBytes *bytes);
