/* Decides a source's #if lines from its own macros and its build options, with no compiler. */
#pragma once

#include "core/base/tokens.h"
#include "source/text/language.h"

/*
 * The tokens without the branches that are surely not taken, and without the directives that chose
 * among those. A conditional that depends on the device stays, with its branches.
 * Macros that stand for a function's name or for parameters are expanded, into `texts`.
 */
struct token_list tokens_under_options(const struct api_source *language, const char *text,
                                       const char *options, GStringChunk *texts);
