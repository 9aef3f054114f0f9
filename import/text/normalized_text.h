/* Undoes what terminals and mail do to text, and leaves one span of it for the readers. */
#pragma once

#include "import/text/span.h"

struct normalized_text {
    GString *text;
    GString *gaps;
};

/* Takes UTF-8, in which what text_decode() could not read counts as blanks. */
struct normalized_text normalized_text_new(const char *decoded);
struct span normalized_text_span(const struct normalized_text *normalized);
void normalized_text_clear(struct normalized_text *normalized);
