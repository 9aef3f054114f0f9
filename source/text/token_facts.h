/* The facts of a source as far as its tokens show them, for where libclang cannot run. */
#pragma once

#include "source/text/language.h"

struct source_facts facts_from_tokens(const struct api_source *language, const char *text,
                                      const char *options);
