/* Vectors of which one component is used become scalars. */
#include "minimizer/passes/pass.h"

/* The one selector that follows every use of the variable, or 0. */
static size_t only_selector(const struct unit *unit, const struct node *variable)
{
    const struct node *function = node_enclosing(unit, variable, NODE_FUNCTION);
    size_t selector = 0;
    for (size_t i = variable->end; function && i + 2 < function->end; i++) {
        if (!unit_mentions(unit, i, variable->name))
            continue;
        if (!unit_has(unit, i + 1, ".") || (selector && !unit_same_token(unit, i + 2, selector)))
            return 0;
        selector = i + 2;
    }
    return selector;
}

/* A value that is a scalar already, and fills the vector, needs no selector. */
static struct trace *propose_scalar(const struct subject *subject, size_t selector, bool selects)
{
    const struct unit *unit = subject->unit;
    const struct node *variable = subject->node;
    const struct node *value = node_last_child(variable);
    if ((selects && !value) || !IS_NEW(subject, node_key(unit, variable), selects))
        return NULL;

    /* A vector's type is its component's with a width after it. */
    g_autofree char *type = unit_slice(unit, variable->name - 1, variable->name);
    type[strcspn(type, "123456789")] = '\0';

    SCOPED(edit) edit = {.unit = unit};
    edit_replace(&edit, variable->name - 1, variable->name, type);
    if (selects) {
        bool is_operand = value->kind <= NODE_PARENTHESES;
        g_autofree char *selection = unit_slice(unit, selector - 1, selector + 1);
        g_autofree char *ending = g_strconcat(is_operand ? "" : ")", selection, NULL);
        edit_replace(&edit, value->begin, value->begin, is_operand ? "" : "(");
        edit_replace(&edit, value->end, value->end, ending);
    }

    const struct node *function = node_enclosing(unit, variable, NODE_FUNCTION);
    for (size_t i = variable->end; i + 2 < function->end; i++) {
        if (unit_mentions(unit, i, variable->name))
            edit_replace(&edit, i + 1, i + 3, "");
    }
    return with_edit(subject, &edit);
}

struct trace *use_one_component(const struct subject *subject)
{
    const struct node *variable = subject->node;
    bool is_number = variable->kind == NODE_VARIABLE && (variable->traits & NODE_IS_NUMERIC) &&
                     variable->name > variable->begin;
    size_t selector = is_number ? only_selector(subject->unit, variable) : 0;
    if (!selector)
        return NULL;

    PROPOSE(propose_scalar(subject, selector, false));
    return propose_scalar(subject, selector, true);
}

/* `(pair)(a, b).y` is `b`. */
struct trace *select_from_literal(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *selection = subject->node;
    if (!node_is_expression(selection) || selection->descendants == 0 ||
        !unit_has(unit, selection[1].end, "."))
        return NULL;

    FOR_EACH_DESCENDANT (item, selection) {
        bool is_item = unit_has(unit, item->begin - 1, ",") || unit_has(unit, item->end, ",");
        if (!is_item || item->kind == NODE_LITERAL || !unit_has(unit, selection->begin, "(") ||
            !IS_NEW(subject, node_key(unit, selection), item->begin - selection->begin,
                    item->end - selection->begin))
            continue;

        SCOPED(edit) edit = {.unit = unit};
        edit_substitute(&edit, selection, item);
        PROPOSE(with_edit(subject, &edit));
    }
    return NULL;
}
