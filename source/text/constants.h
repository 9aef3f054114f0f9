/* Works out integer expressions of constants and macros, as in #if or the length of an array. */
#pragma once

#include "source/text/language.h"

/* The meaning of a macro that may or may not be defined, or that has several. */
#define UNSURE_MEANING "?"

struct macro_scope {
    const struct api_source *language;
    GHashTable *meanings; /* from a name to its words */
    bool has_all;         /* any other name is undefined, but for those that a compiler defines */
};

/* False where the scope does not decide the value. */
bool constant_value(const struct macro_scope *scope, const char *expression, int64_t *value);
