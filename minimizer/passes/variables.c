/* Fewer variables and assignments. */
#include "minimizer/passes/pass.h"

static const struct node *initializer_of(const struct unit *unit, const struct node *variable)
{
    const struct node *last = node_last_child(variable);
    return last && unit_has(unit, last->begin - 1, "=") ? last : NULL;
}

/* Puts the value where the target is read, up to its next write. False where there is one. */
static bool substitute_reads(struct edit *edit, uint64_t target, const struct node *value)
{
    const struct unit *unit = edit->unit;
    const struct node *function = node_enclosing(unit, value, NODE_FUNCTION);
    const struct node *scope = function ? function : unit->nodes;

    size_t limit = SIZE_MAX;
    for (const struct node *use = node_after(value); use < node_after(scope); use++) {
        if (!node_is_expression(use) || use->begin >= limit || node_key(unit, use) != target)
            continue;

        if (node_is_written(unit, use))
            limit = node_parent(unit, use)->end;
        else
            edit_substitute(edit, use, value);
    }
    return limit == SIZE_MAX;
}

static struct trace *forward_initializer(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *variable = subject->node;
    const struct node *value = initializer_of(unit, variable);
    if (!value || !IS_NEW(subject, node_key(unit, variable)))
        return NULL;

    SCOPED(edit) edit = {.unit = unit};
    bool is_constant =
        substitute_reads(&edit, unit_key(unit, variable->name, variable->name + 1), value);
    if (!is_constant)
        return NULL;

    /* With no reader, the value may still be what faults. */
    if (edit.splices.count == 0)
        edit_replace(&edit, variable->begin, value->begin, "");
    else
        edit_remove_declarator(&edit, variable);
    return with_edit(subject, &edit);
}

static struct trace *forward_assignment(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *assignment = subject->node;
    const struct node *statement = node_parent(unit, assignment);
    const struct node *target = assignment + 1;
    const struct node *value = node_last_child(assignment);
    if (statement->kind != NODE_EVALUATION || !value || value == target ||
        !node_is_written(unit, target) || !IS_NEW(subject, node_key(unit, assignment)))
        return NULL;

    SCOPED(edit) edit = {.unit = unit};
    substitute_reads(&edit, node_key(unit, target), value);
    if (edit.splices.count == 0)
        return NULL;

    edit_remove(&edit, statement);
    return with_edit(subject, &edit);
}

struct trace *forward_value(const struct subject *subject)
{
    if (subject->node->kind == NODE_VARIABLE)
        return forward_initializer(subject);
    return subject->node->kind == NODE_BINARY ? forward_assignment(subject) : NULL;
}

/* A variable goes with every statement that only assigns to it; where it is read, it becomes 0. */
struct trace *drop_declarator(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *variable = subject->node;
    const struct node *function = node_enclosing(unit, variable, NODE_FUNCTION);
    if (variable->kind != NODE_VARIABLE || !function || !IS_NEW(subject, node_key(unit, variable)))
        return NULL;

    SCOPED(edit) edit = {.unit = unit};
    edit_remove_declarator(&edit, variable);
    for (const struct node *use = node_after(variable); use < node_after(function); use++) {
        if (use->kind != NODE_NAME || !unit_mentions(unit, use->begin, variable->name))
            continue;

        const struct node *whole = use;
        while (node_parent(unit, whole)->kind == NODE_POSTFIX &&
               whole == node_parent(unit, whole) + 1)
            whole = node_parent(unit, whole);

        const struct node *statement = node_enclosing(unit, whole, NODE_EVALUATION);
        if (statement && node_is_written(unit, whole))
            edit_remove(&edit, statement);
        else
            edit_replace(&edit, whole->begin, whole->end, "0");
    }
    return with_edit(subject, &edit);
}
