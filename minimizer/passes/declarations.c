/* Fewer declarations at the top of a unit. */
#include "minimizer/passes/pass.h"
#include "minimizer/passes/unused_code.h"

struct trace *drop_unused_declarations(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    if (unit->has_no_unused_code || !IS_NEW(subject, unit_key(unit, 0, unit->tokens.count)))
        return NULL;

    g_autofree char *text = without_unused_code(unit, subject->trace);
    return with_source(subject, text);
}

static bool is_launched(const struct subject *subject, const struct node *declaration)
{
    FOR_EACH (object, subject->trace->objects) {
        if (object->name && unit_function(subject->unit, object->name) == declaration)
            return true;
    }
    return false;
}

static struct trace *without_declarations(const struct halving *halving, size_t begin, size_t end)
{
    const struct node *const *declarations = halving->things;
    const struct unit *unit = halving->subject->unit;
    if (!IS_NEW(halving->subject,
                unit_key(unit, declarations[begin]->begin, declarations[end - 1]->end)))
        return NULL;

    SCOPED(edit) edit = {.unit = unit};
    for (size_t i = begin; i < end; i++)
        edit_remove(&edit, declarations[i]);
    return with_edit(halving->subject, &edit);
}

/* For what the usage leaves: a name that means two things, or unused code that the fault needs. */
struct trace *drop_declarations(const struct subject *subject)
{
    if (!subject->unit->nodes)
        return NULL;

    g_autoptr(GPtrArray) declarations = g_ptr_array_new();
    FOR_EACH_CHILD (declaration, subject->unit->nodes) {
        if (!is_launched(subject, declaration))
            g_ptr_array_add(declarations, (void *)declaration);
    }

    struct halving halving = {subject, declarations->pdata, without_declarations, NULL};
    return propose_halves(&halving, declarations->len);
}

struct trace *resolve_typedef(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *node = subject->node;
    if (node->kind != NODE_TYPEDEF || node->descendants > 0 ||
        !unit_has(unit, node->begin, "typedef") || !IS_NEW(subject, node_key(unit, node)))
        return NULL;

    g_autofree char *type = unit_slice(unit, node->begin + 1, node->name);
    SCOPED(edit) edit = {.unit = unit};
    edit_remove(&edit, node);
    for (size_t i = node->end; i < unit->tokens.count; i++) {
        if (unit_mentions(unit, i, node->name))
            edit_replace(&edit, i, i + 1, type);
    }
    return with_edit(subject, &edit);
}
