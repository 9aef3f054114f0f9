/* Enough of CUDA's own types and functions for clang to read a kernel as plain C++. */
#pragma once

#include "core/base/tokens.h"

/* Declares those that the source mentions. The caller frees the text. */
char *cuda_built_ins(const struct token_list *tokens);
