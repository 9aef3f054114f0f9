/* Where blanks go between the tokens of OpenCL C, judged without a parser. */
#pragma once

#include "source/clang/unit.h"

/* For each token, whether a blank parts it from the one before. The caller frees the array. */
bool *spacing_of(const struct unit *unit);
