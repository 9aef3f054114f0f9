/* Gives a read the bytes that the application got from it. */
#pragma once

#include "collector/handler/reader/reading.h"

/* For a record with RECORD_RESULTS. They go to the read's pointer, or to the result of a map. */
void results_decode(struct reading *reading, const struct journal_record *record);
