#include "minimizer/passes/anchor.h"

#include "minimizer/passes/edit.h"

struct anchor {
    const struct unit *unit;
    bool *is_marked; /* for each node */
    struct edit edit;
};

static void mark(struct anchor *anchor, const struct node *pointer);

/* The nearest one before the name that is called so, or NULL. */
static const struct node *local_variable(const struct unit *unit, const struct node *name)
{
    for (const struct node *node = name; node > unit->nodes && node->kind != NODE_FUNCTION;
         node--) {
        if (node->kind == NODE_VARIABLE && unit_same_token(unit, node->name, name->begin))
            return node;
    }
    return NULL;
}

/* Follows the pointer, with any offset, into a variable or into a function's parameter. */
static void follow_use(struct anchor *anchor, const struct node *use)
{
    const struct unit *unit = anchor->unit;
    const struct node *parent = node_parent(unit, use);
    while (node_is_expression(parent) && parent->kind != NODE_CALL) {
        if ((use->traits & NODE_IS_POINTER) && unit_has(unit, use->begin - 1, "="))
            mark(anchor, local_variable(unit, parent + 1));
        use = parent;
        parent = node_parent(unit, use);
    }
    if (!(use->traits & NODE_IS_POINTER))
        return;

    if (parent->kind == NODE_VARIABLE)
        mark(anchor, parent);

    const struct node *callee = parent->kind == NODE_CALL ? call_callee(unit, parent) : NULL;
    for (size_t i = 0; callee && call_nth_argument(parent, i); i++) {
        if (call_nth_argument(parent, i) == use)
            mark(anchor, node_nth_child(callee, NODE_PARAMETER, i));
    }
}

bool declares_volatile(const struct unit *unit, const struct node *declaration)
{
    for (size_t i = declaration->begin; i < declaration->name; i++) {
        if (unit_has(unit, i, "volatile"))
            return true;
    }
    return false;
}

static void mark(struct anchor *anchor, const struct node *pointer)
{
    const struct unit *unit = anchor->unit;
    const struct node *function = pointer ? node_enclosing(unit, pointer, NODE_FUNCTION) : NULL;
    if (!function || !(pointer->traits & NODE_IS_POINTER) || declares_volatile(unit, pointer) ||
        anchor->is_marked[pointer - unit->nodes])
        return;

    anchor->is_marked[pointer - unit->nodes] = true;
    edit_replace(&anchor->edit, pointer->begin, pointer->begin, "volatile");
    FOR_EACH_DESCENDANT (use, function) {
        if (use->kind == NODE_NAME && unit_mentions(unit, use->begin, pointer->name))
            follow_use(anchor, use);
    }
}

struct trace *anchor_read(const struct parsed_trace *parsed, const struct clues *clues)
{
    const struct call *call = trace_call(parsed->trace, clues->call_number);
    SCOPED(launch) launch = {0};
    if (!clues->misread_buffer || !call || !model_launch(parsed->model, call, &launch))
        return NULL;

    const struct node *kernel = NULL;
    const struct unit *unit = parsed_trace_find_kernel(parsed, launch.kernel, &kernel);
    if (!unit)
        return NULL;

    g_autofree bool *is_marked = g_new0(bool, unit->node_count);
    struct anchor anchor = {unit, is_marked, {.unit = unit}};
    for (size_t i = 0; i < launch.arguments.count; i++) {
        if (launch.arguments.items[i].value->object == clues->misread_buffer)
            mark(&anchor, node_nth_child(kernel, NODE_PARAMETER, i));
    }

    SCOPED(edit) edit = anchor.edit;
    if (edit.splices.count == 0)
        return NULL;

    g_autofree char *text = edit_result(&edit);
    struct trace *anchored = trace_copy(parsed->trace);
    program_set_source(anchored, unit->program, text);
    return anchored;
}
