/* Copies a whole home, which may be in use. A backup is such a copy, and so is its restoring. */
#pragma once

#include "core/base/error.h"

/*
 * `to` must be empty or missing. It gets its database last, so a copy that has one is whole and on
 * the disk. A failure leaves nothing in it.
 */
MUST_CHECK struct error *home_copy(const char *from, const char *to);
