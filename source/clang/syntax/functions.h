/* Gathers the facts of a parsed source: its functions with their calls and arrays, and its macros.
 */
#pragma once

#include <clang-c/Index.h>

#include "source/text/facts.h"

struct source_facts facts_of_unit(CXTranslationUnit unit, CXFile file, const char *source);
