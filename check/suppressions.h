/*
 * A file of findings that a project accepts, one on each line: RULE KERNEL [FILE[:LINE]]. Each
 * part may have the wildcards * and ?, and a # starts a comment.
 */
#pragma once

#include "check/finding.h"

struct suppression {
    char *text; /* the whole line */
    int number; /* of that */
    char *rule;
    char *subject;
    char *file; /* or NULL */
    int line;   /* or 0 */
    bool is_used;
};

struct suppression_list {
    struct suppression *items;
    size_t count;
};

MUST_CHECK struct error *suppressions_read(const char *path, struct suppression_list *suppressions);
void suppression_list_clear(struct suppression_list *suppressions);

/* Sets the `suppression` of each finding that one accepts. */
void suppressions_apply(struct suppression_list *suppressions, struct finding_list *findings);

/* The line that would accept this finding, and little else. The caller frees it. */
char *suppression_for(const struct finding *finding);
