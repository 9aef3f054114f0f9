/* Fewer statements, branches and loops. */
#include "minimizer/passes/pass.h"

static struct trace *without_statements(const struct halving *halving, size_t begin, size_t end)
{
    const struct node *const *statements = halving->things;
    return propose_text(halving->subject, statements[begin]->begin, statements[end - 1]->end, "");
}

struct trace *drop_statements(const struct subject *subject)
{
    if (subject->node->kind != NODE_BLOCK)
        return NULL;

    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    FOR_EACH_CHILD (statement, subject->node)
        g_ptr_array_add(statements, (void *)statement);

    struct halving halving = {subject, statements->pdata, without_statements, NULL};
    return propose_halves(&halving, statements->len);
}

/* Offers a statement inside the subject's in its place, after `prelude` if that is not NULL. */
static struct trace *propose_part(const struct subject *subject, const struct node *prelude,
                                  const struct node *part)
{
    const struct unit *unit = subject->unit;
    const struct node *whole = subject->node;
    if (!IS_NEW(subject, node_key(unit, whole), part->begin - whole->begin, prelude != NULL))
        return NULL;

    bool is_in_block = node_parent(unit, whole)->kind == NODE_BLOCK;
    bool loses_braces = part->kind == NODE_BLOCK && is_in_block;
    g_autofree char *first = prelude ? unit_slice(unit, prelude->begin, prelude->end) : NULL;
    g_autofree char *rest = unit_slice(unit, part->begin + loses_braces, part->end - loses_braces);
    g_autofree char *text =
        !prelude ? g_strdup(rest)
                 : g_strconcat(is_in_block ? "" : "{", first, node_is_statement(prelude) ? "" : ";",
                               rest, is_in_block ? "" : "}", NULL);

    SCOPED(edit) edit = {.unit = unit};
    edit_replace(&edit, whole->begin, whole->end, text);
    return with_edit(subject, &edit);
}

static struct trace *propose_any_part(const struct subject *subject)
{
    FOR_EACH_CHILD (part, subject->node) {
        if (node_is_statement(part))
            PROPOSE(propose_part(subject, NULL, part));
    }
    return NULL;
}

static struct trace *unwrap_for(const struct subject *subject)
{
    const struct node *loop = subject->node;
    const struct node *body = node_last_child(loop);
    const struct node *first = loop + 1;
    if (!body)
        return NULL;

    bool has_start = first != body && first->begin == loop->begin + 2;
    PROPOSE(propose_part(subject, has_start ? first : NULL, body));

    if (!has_start)
        return NULL;
    return propose_text(subject, first->begin, first->end, node_is_statement(first) ? ";" : "");
}

/* The label that a branch does nothing but jump forward to, in its own block; or NULL. */
static const struct node *label_jumped_to(const struct unit *unit, const struct node *branch)
{
    const struct node *jump = node_last_child(branch);
    const struct node *block = node_parent(unit, branch);
    if (block->kind != NODE_BLOCK || jump != node_after(branch + 1) ||
        !unit_has(unit, jump->begin, "goto"))
        return NULL;

    for (const struct node *later = node_after(branch); later < node_after(block);
         later = node_after(later)) {
        if (later->kind == NODE_LABEL && unit_same_token(unit, later->begin, jump->end - 2))
            return later;
    }
    return NULL;
}

/* `if (a) goto l; b; l:` is `if (!a) b;`. */
static struct trace *propose_guard(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *branch = subject->node;
    const struct node *label = label_jumped_to(unit, branch);
    if (!label || label == node_after(branch) ||
        !IS_NEW(subject, unit_key(unit, branch->begin, label->begin)))
        return NULL;

    const struct node *condition = branch + 1;
    bool is_operand = condition->kind <= NODE_UNARY;
    bool skips_one = node_after(node_after(branch)) == label;

    SCOPED(edit) edit = {.unit = unit};
    edit_replace(&edit, condition->begin, condition->begin, is_operand ? "!" : "!(");
    edit_replace(&edit, condition->end, condition->end, is_operand ? "" : ")");
    edit_replace(&edit, node_last_child(branch)->begin, branch->end, skips_one ? "" : "{");
    edit_replace(&edit, label->begin, MIN(label->begin + 2, label->end), skips_one ? "" : "}");
    return with_edit(subject, &edit);
}

static struct trace *unwrap_if(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *branch = subject->node;
    const struct node *last = node_last_child(branch);
    if (!last)
        return NULL;

    PROPOSE(propose_any_part(subject));
    PROPOSE(propose_guard(subject));
    if (unit_has(unit, last->begin - 1, "else"))
        PROPOSE(propose_text(subject, last->begin - 1, last->end, ""));

    /* The fault may lie in the condition. */
    g_autofree char *condition = unit_slice(unit, branch[1].begin, branch[1].end);
    g_autofree char *statement = g_strconcat(condition, ";", NULL);
    return propose_text(subject, branch->begin, branch->end, statement);
}

static struct trace *unwrap_block(const struct subject *subject)
{
    const struct node *block = subject->node;
    const struct node *parent = node_parent(subject->unit, block);
    if (parent->kind == NODE_BLOCK)
        return propose_part(subject, NULL, block);
    if (parent->kind == NODE_FUNCTION)
        return NULL;

    if (block->descendants == 0)
        return propose_text(subject, block->begin, block->end, ";");
    return node_last_child(block) == block + 1 ? propose_any_part(subject) : NULL;
}

/* A label belongs to the statement after it, which could not be dropped without it. */
static struct trace *unwrap_label(const struct subject *subject)
{
    const struct node *statement = node_last_child(subject->node);
    PROPOSE(propose_any_part(subject));
    if (!statement)
        return NULL;

    PROPOSE(propose_text(subject, statement->begin, statement->end, ""));
    return propose_text(subject, statement->begin, statement->end, ";");
}

struct trace *unwrap_statement(const struct subject *subject)
{
    switch (subject->node->kind) {
    case NODE_FOR:
        return unwrap_for(subject);
    case NODE_IF:
        return unwrap_if(subject);
    case NODE_BLOCK:
        return unwrap_block(subject);
    case NODE_LABEL:
        return unwrap_label(subject);
    case NODE_CONTROL:
        return propose_any_part(subject);
    default:
        return NULL;
    }
}
