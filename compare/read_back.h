/* The application's own results, where the recorder kept what it read back. */
#pragma once

#include "compare/batch.h"

bool trace_has_read_back(const struct trace *trace);

/* Gives each read to the last launch that could write that memory, as that party's results. */
void batch_add_read_back(struct batch *batch, size_t party);
