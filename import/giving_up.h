/* The last resort for a text with no backtrace and no signal: a library's assert, or an error code.
 */
#pragma once

#include "import/crashes.h"

/* Adds at most one crash to `gathered`. */
void giving_up_read(struct span text, struct crashes *crashes);
