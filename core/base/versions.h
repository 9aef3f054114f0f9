/* Versions as people write them: "2.1", "v2.1.0", "2.1-rc1", "PoCL version 7.1". */
#pragma once

#include "core/base/scope.h"

/* False for NULL, and for "dev" or a commit's hash, which have no place among versions. */
bool version_is_valid(const char *version);

/*
 * Like strcmp(). 2.1-rc1 comes before 2.1, which equals 2.1.0 and 2.1+debian, and comes
 * before 2.1-3. What is not valid comes before all that is.
 */
int version_compare(const char *a, const char *b);

/* A version, with the name of what it is a version of. */
struct release {
    char *name; /* or NULL */
    char *version;
};

/* The version is the last word. */
struct release release_parse(const char *text);
void release_clear(struct release *release);

bool release_is_valid(const char *text);

/* Whether its name holds `name` as whole words: "Intel OpenCL 2025.1" is of "intel". */
bool release_is_of(const struct release *release, const char *name);
