/*
 * Simpler expressions: each becomes one of its operands, 0 or 1. No other constant is ever planted,
 * so a wild value can only go on coming from where it came.
 */
#include "minimizer/passes/pass.h"

static bool is_callee(const struct node *expression, const struct node *part)
{
    return expression->kind == NODE_CALL && part->begin == expression->begin;
}

/* A loop that never ends costs a whole time limit, so conditions and steps keep their form. */
static bool drives_loop(const struct unit *unit, const struct node *node)
{
    const struct node *parent = node_parent(unit, node);
    if (parent->kind == NODE_FOR)
        return node->begin > parent->begin + 2;
    return parent->kind == NODE_CONTROL && !unit_has(unit, parent->begin, "switch");
}

static bool joins_conditions(const struct unit *unit, const struct node *node)
{
    static const char *const joints[] = {"&&", "||", ",", NULL};
    return node->kind == NODE_PARENTHESES ||
           (node->descendants > 0 && unit_has_any(unit, node[1].end, joints));
}

static struct trace *propose_operand(const struct subject *subject, const struct node *operand)
{
    const struct unit *unit = subject->unit;
    const struct node *node = subject->node;
    if (!IS_NEW(subject, node_key(unit, node), operand->begin - node->begin,
                operand->end - node->begin))
        return NULL;

    SCOPED(edit) edit = {.unit = unit};
    if (node->kind == NODE_PARENTHESES) {
        edit_replace(&edit, node->begin, operand->begin, "");
        edit_replace(&edit, operand->end, node->end, "");
    } else {
        edit_substitute(&edit, node, operand);
    }
    return with_edit(subject, &edit);
}

static struct trace *propose_constant(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *node = subject->node;
    bool is_value = (node->traits & NODE_IS_NUMERIC) && !node_is_written(unit, node) &&
                    node_parent(unit, node)->kind != NODE_EVALUATION;
    if (!is_value || node->end - node->begin == 1)
        return NULL;

    const struct node *parent = node_parent(unit, node);
    bool is_stride = parent->kind == NODE_BINARY && drives_loop(unit, parent) &&
                     node_is_written(unit, parent + 1);
    if (!is_stride)
        PROPOSE(propose_text(subject, node->begin, node->end, "0"));
    return drives_loop(unit, node) ? NULL : propose_text(subject, node->begin, node->end, "1");
}

/* Of a list of initializers, or of a function such as printf that takes any number. */
static struct trace *propose_fewer_items(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *node = subject->node;
    const struct node *last = node_last_child(node);
    bool is_list = unit_has(unit, node->begin, "{") || unit_has(unit, node->begin, "printf");
    if (!is_list || !last || !unit_has(unit, last->begin - 1, ","))
        return NULL;

    const struct node *first = node->kind == NODE_CALL ? call_nth_argument(node, 0) : node + 1;
    if (first && first != last)
        PROPOSE(propose_text(subject, first->end, last->end, ""));
    return propose_text(subject, last->begin - 1, last->end, "");
}

/* `a - -b`, which a macro's expansion leaves, is `a + b`. */
static struct trace *propose_one_sign(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *node = subject->node;
    const struct node *right = node_last_child(node);
    if (node->kind != NODE_BINARY || !right || !unit_has(unit, right->begin, "-"))
        return NULL;

    size_t sign = right->begin - 1;
    if (!unit_has(unit, sign, "-") && !unit_has(unit, sign, "+"))
        return NULL;
    return propose_text(subject, sign, sign + 2, unit_has(unit, sign, "-") ? "+" : "-");
}

/* `(*a).b`, which a reference leaves, is `a->b`. */
static struct trace *propose_arrow(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *node = subject->node;
    if (node->kind != NODE_PARENTHESES || node->end != node->begin + 4 ||
        !unit_has(unit, node->begin + 1, "*") || !unit_has(unit, node->end, "."))
        return NULL;

    g_autofree char *name = unit_slice(unit, node->begin + 2, node->begin + 3);
    g_autofree char *text = g_strconcat(name, "->", NULL);
    return propose_text(subject, node->begin, node->end + 1, text);
}

struct trace *simplify_expression(const struct subject *subject)
{
    const struct node *node = subject->node;
    if (!node_is_expression(node))
        return NULL;

    bool is_step = node_parent(subject->unit, node)->kind == NODE_FOR &&
                   unit_has(subject->unit, node->end, ")");
    if (!is_step)
        PROPOSE(propose_constant(subject));
    if (drives_loop(subject->unit, node) && !joins_conditions(subject->unit, node))
        return NULL;

    FOR_EACH_CHILD (operand, node) {
        bool is_constant = operand->kind == NODE_LITERAL && node->kind != NODE_PARENTHESES &&
                           node->kind != NODE_UNARY;
        if (node_is_expression(operand) && !is_callee(node, operand) && !is_constant)
            PROPOSE(propose_operand(subject, operand));
    }
    PROPOSE(propose_one_sign(subject));
    PROPOSE(propose_arrow(subject));
    return propose_fewer_items(subject);
}
