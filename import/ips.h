/* macOS's crash reports in JSON: an .ips file, or the end of a translated report. */
#pragma once

#include "import/crashes.h"

/* The part of the text that the first one takes; else the empty span at the text's end. */
struct span ips_find(struct span text);

void ips_read(struct span json, struct crashes *crashes);
