/* What decides when one loop ends. */
#pragma once

#include "minimizer/oracle/statements.h"

/* As trace_loop_keys() describes it, for a loop among the tokens of `source`. */
char *loop_key(const char *source, const struct token_list *tokens, const struct statement *loop);
