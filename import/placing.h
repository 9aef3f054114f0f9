/* Where a pasted crash lies. A text is often a fragment, so it needs more proof than a capture. */
#pragma once

#include "import/crashes.h"

/*
 * Gives the report an empty first stack where the text shows only threads that did not fault, and
 * tells a hang from those.
 */
void placing_settle_thread(struct report *report, const struct crash *crash);

/* Takes back a place that fault_locate() found but that the text does not prove. */
void placing_keep_proven(struct report *report, const struct crash *crash, bool is_stack_whole);
