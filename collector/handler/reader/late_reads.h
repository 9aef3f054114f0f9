/* Fills what the journal lacks from the memory of the dying process. */
#pragma once

#include "collector/handler/reader/reading.h"

void late_reads_fill(struct reading *reading);
