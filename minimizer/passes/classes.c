/* What only C++ has: namespaces, and the functions of classes. */
#include "minimizer/passes/pass.h"

static struct trace *without_namespace(const struct subject *subject, size_t keyword)
{
    const struct unit *unit = subject->unit;
    size_t opening = keyword + (unit_has(unit, keyword + 1, "{") ? 1 : 2);
    if (!unit_has(unit, opening, "{") || !IS_NEW(subject, unit_key(unit, keyword, opening)))
        return NULL;

    /* It may be opened more than once. */
    SCOPED(edit) edit = {.unit = unit};
    size_t length = opening - keyword;
    for (size_t i = 0; i + length < unit->tokens.count; i++) {
        if (unit_key(unit, i, i + length + 1) == unit_key(unit, keyword, opening + 1)) {
            size_t closing = token_list_match(&unit->tokens, i + length);
            edit_replace(&edit, i, i + length + 1, "");
            edit_replace(&edit, closing, MIN(closing + 1, unit->tokens.count), "");
        } else if (length > 1 && unit_same_token(unit, i, keyword + 1)) {
            if (unit_has(unit, i + 1, "::"))
                edit_replace(&edit, i, i + 2, "");
            else if (i > 1 && unit_has(unit, i - 2, "using"))
                edit_replace(&edit, i - 2, i + 2, "");
        }
    }
    return with_edit(subject, &edit);
}

struct trace *drop_namespace(const struct subject *subject)
{
    for (size_t i = 0; i < subject->unit->tokens.count; i++) {
        if (unit_has(subject->unit, i, "namespace"))
            PROPOSE(without_namespace(subject, i));
    }
    return NULL;
}

struct trace *drop_method(const struct subject *subject)
{
    const struct node *node = subject->node;
    return node->kind == NODE_FUNCTION && node->parent != 0
               ? propose_text(subject, node->begin, node->end, "")
               : NULL;
}
