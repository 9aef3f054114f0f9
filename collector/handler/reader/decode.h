/* Turns records into steps, and adds the objects that they make and the headers that they hold. */
#pragma once

#include "collector/handler/reader/reading.h"

void decode_records(struct reading *reading, const struct record_list *records, bool restores);

/* Makes a pack of includer, operand, path and text the program's only headers. */
void decode_headers(struct trace *trace, uint32_t program, struct slice pack);
