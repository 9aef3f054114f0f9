/* Gives programs that were made from cached binaries their source back. */
#pragma once

#include "collector/handler/reader/reading.h"

/* Where none is found, a note says that the report is tied to its driver. */
void binaries_find_sources(struct reading *reading);
