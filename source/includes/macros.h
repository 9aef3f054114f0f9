/* As much of a preprocessor as it takes to work out the file name in `#include MACRO(x)`. */
#pragma once

#include "source/includes/pack.h"

/* `macros` is a pack of definitions, each as it follows #define. A later one hides an earlier. */
void macros_define(struct pack *macros, struct slice definition);
void macros_undefine(struct pack *macros, struct slice name);

/* The definition's text after its name, or a slice with no bytes where there is none. */
struct slice macros_find(const struct pack *macros, struct slice name);

/* Appends the text with its macros expanded, and without quotes, angle brackets and blanks. */
void macros_expand_name(const struct pack *macros, struct slice text, struct pack *name);
