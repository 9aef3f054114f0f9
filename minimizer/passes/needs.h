/* The statements and variables of a unit that the address of one access depends on. */
#pragma once

#include "source/clang/unit.h"

/* Each takes in more than the one before. */
enum dependence {
    DEPENDS_ON_VALUES,
    DEPENDS_ON_CONDITIONS, /* of the loops and branches around what is needed */
    DEPENDS_ON_ORDER,      /* early returns and barriers */
};

enum need {
    NEED_WHOLE = 1 << 0,
    NEED_INSIDE = 1 << 1,   /* of a statement: only statements inside it are needed */
    NEED_RUN = 1 << 2,      /* of the access, or of a call that leads to it: but not its value */
    NEED_CONTENTS = 1 << 3, /* of a variable: its elements, or what it points to */
    NEED_RESULT = 1 << 4,   /* of a function */
};

struct needs {
    const struct unit *unit;
    const struct node *access; /* or a loop, of which all that decides its end is needed */
    enum dependence dependence;
    const struct node
        *fixed_index; /* which is to become a constant, and so needs nothing; or NULL */

    /* For each node. */
    uint32_t *declarations; /* of a name; or 0 */
    uint8_t *found;

    bool has_grown;
};

/* The caller sets the first four fields. */
void needs_find(struct needs *needs);
void needs_clear(struct needs *needs);

/* Whether the node, which may be NULL, has any of these enum need. */
bool has_need(const struct needs *needs, const struct node *node, unsigned need);

/* The variable or parameter that an lvalue or a pointer starts from, or NULL. */
const struct node *needs_root(const struct needs *needs, const struct node *expression);

/* The statement that the node is, or stands in; the whole unit for one outside any. */
const struct node *node_statement(const struct unit *unit, const struct node *node);

static inline bool node_is_loop(const struct node *node)
{
    return node->kind == NODE_FOR || node->kind == NODE_CONTROL;
}
