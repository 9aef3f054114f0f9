/*
 * The statements at which the checker shows a violation. Cutting code easily makes another race or
 * unset value than the report's, which would then lie in other statements.
 */
#pragma once

#include "runner/result/replay_result.h"

struct flagged_statements {
    char *actor; /* each the text of a line, or NULL */
    char *rival;
};

void flagged_statements_clear(struct flagged_statements *statements);

/* Of the first finding that is like `expected` and lies in what is left of the `known` ones. */
bool flagged_statements_find(const struct fault *expected, const struct flagged_statements *known,
                             const struct trace *trace, const struct replay_result *checked,
                             struct flagged_statements *found);
