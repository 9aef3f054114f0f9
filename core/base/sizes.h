/* Sizes as people write them. */
#pragma once

#include "core/base/error.h"

/* Reads "512", "64K", "20 GiB" and the like; the units are powers of 1,024. */
MUST_CHECK struct error *size_parse(const char *text, uint64_t *bytes);
