/* Times as people write and read them, in the local zone. */
#pragma once

#include "core/base/error.h"

#define SINCE_HELP "only since a date (2026-03-01), today, or an age (90m, 12h, 7d)"

/* NULL gives 0, the beginning of time. */
MUST_CHECK struct error *time_parse_since(const char *text, int64_t *seconds);

/* "2026-03-01 14:05:09". The caller frees it. */
char *time_text(int64_t seconds);
