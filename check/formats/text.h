/* A finding in words, which other formats quote. They are safe for a terminal; the caller frees. */
#pragma once

#include "check/finding.h"

/* "data race in kernel total". */
char *finding_title(const struct finding *finding);

/* Indented lines, each with a label. */
char *finding_details(const struct finding *finding);
