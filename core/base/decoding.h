/* Where bytes from outside become text. */
#pragma once

#include <stddef.h>

/*
 * Decodes by the byte-order mark, which it drops, else by `charset`, else (NULL, or one that is
 * unknown) as UTF-8. What is invalid there, and a NUL, becomes U+FFFD. The caller frees the UTF-8.
 */
char *text_decode(const void *bytes, size_t size, const char *charset);
