/* Quotes a stranger's bytes for C and Python, and wraps prose. The caller frees each string. */
#pragma once

#include "core/base/list.h"

enum {
    PROSE_WIDTH = 72,
    CODE_WIDTH = 100,
};

/*
 * String literals, in ASCII, that joined give exactly these bytes in C and in Python alike: one for
 * each line, and more where a line would pass CODE_WIDTH. There is always one at least.
 */
struct string_list quote_lines(const char *text, size_t size);

/* The same as one literal. */
char *quote_string(const char *text, size_t size);

/* Whether it is a short identifier in ASCII that starts with a letter, and so needs no quoting. */
bool is_plain_name(const char *text);

/* One line that cannot end, open or continue a comment of C or Python. */
char *quote_comment(const char *text);

/* Valid UTF-8 cut to so many characters, with "..." where it was cut. */
char *shorten(const char *text, size_t longest);

/*
 * Fills lines of `width` columns from one line of valid UTF-8. A longer word stands alone, and is
 * cut only where it would make the line too long for mail.
 */
struct string_list wrap_prose(const char *text, int width);
