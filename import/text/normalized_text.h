/* Undoes what terminals and mail do to text, and leaves one span of it for the readers. */
#pragma once

#include "import/text/span.h"

struct sheet {
    GString *text;
    GString *gaps;
};

/* Takes any bytes. Those that are not UTF-8 count as blanks. */
struct sheet sheet_new(const char *bytes, size_t size);
struct span sheet_span(const struct sheet *sheet);
void sheet_clear(struct sheet *sheet);
