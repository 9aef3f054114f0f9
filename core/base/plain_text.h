/*
 * Makes a stranger's bytes safe to show: control characters, invalid UTF-8 and marks that reorder
 * text become visible escapes such as \x1b. The caller frees the result. NULL gives "".
 */
#pragma once

/* Keeps line ends and tabs. */
char *plain_text(const char *text);

/* Escapes those too. */
char *plain_line(const char *text);
