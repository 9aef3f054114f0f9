/* The result of a check for people and for programs. The caller frees each text. */
#pragma once

#include "check/result.h"

char *check_as_text(const struct check_result *result);

/* An array of the findings that are not suppressed. */
char *check_as_json(const struct check_result *result);

/* SARIF 2.1.0. Paths below the current folder are relative to it. */
char *check_as_sarif(const struct check_result *result);

/* JUnit's XML: a failed case for each finding, and a passed one for each other kernel. */
char *check_as_junit(const struct check_result *result);
