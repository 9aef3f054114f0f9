/* Adds the source files that a module's line tables name to the trace, as headers of it. */
#pragma once

#include "collector/handler/reader/reading.h"

void line_files_add(struct reading *reading, const struct call *load);
