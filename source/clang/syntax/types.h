/* Turns libclang's types into those of the facts. */
#pragma once

#include <clang-c/Index.h>

#include "source/text/facts.h"

/* Disposes of the string, and gives a copy that the caller frees. */
char *take_string(CXString string);

enum address_space space_of(CXType type);

/* An array counts as a pointer, as it does in a parameter. */
struct source_type describe_type(CXType type);
