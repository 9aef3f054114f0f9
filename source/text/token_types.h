/* Reads a type from its words, through a source's plain typedefs and macros and its -D options. */
#pragma once

#include "core/base/tokens.h"
#include "source/text/language.h"

/* From each such name to the words that it stands for. */
GHashTable *type_aliases(const struct token_list *tokens, const char *options);

struct source_type type_from_text(const struct api_source *language, GHashTable *aliases,
                                  const char *written);
