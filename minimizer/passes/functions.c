/* Fewer functions: one that is called once moves into its caller. */
#include "minimizer/passes/pass.h"

/* Whether the body can only be left at its end. */
static bool runs_through(const struct node *body)
{
    const struct node *last = node_last_child(body);
    FOR_EACH_DESCENDANT (node, body) {
        if (node->kind == NODE_RETURN && node != last)
            return false;
    }
    return true;
}

static void append_slice(GString *text, const struct unit *unit, size_t begin, size_t end)
{
    const char *start = unit_start(unit, begin);
    g_string_append_len(text, start, unit_end(unit, begin, end) - start);
}

/* Each parameter becomes a variable, unless its argument is already one of that name. */
static void append_parameters(GString *text, const struct unit *unit, const struct node *function,
                              const struct node *call)
{
    for (size_t i = 0;; i++) {
        const struct node *parameter = node_nth_child(function, NODE_PARAMETER, i);
        const struct node *argument = call_nth_argument(call, i);
        if (!parameter || !argument)
            return;
        if (argument->kind == NODE_NAME && unit_same_token(unit, argument->begin, parameter->name))
            continue;

        append_slice(text, unit, parameter->begin, parameter->end);
        g_string_append(text, " = ");
        append_slice(text, unit, argument->begin, argument->end);
        g_string_append(text, "; ");
    }
}

/* The statement that holds the call and stands directly in a block, or NULL. */
static const struct node *statement_around(const struct unit *unit, const struct node *node)
{
    while (node != unit->nodes && node_parent(unit, node)->kind != NODE_BLOCK)
        node = node_parent(unit, node);
    return node == unit->nodes ? NULL : node;
}

static struct trace *inline_body(const struct subject *subject, const struct node *function,
                                 const struct node *statement)
{
    const struct unit *unit = subject->unit;
    const struct node *call = subject->node;
    const struct node *body = node_last_child(function);
    const struct node *last = node_last_child(body);
    bool returns = last && last->kind == NODE_RETURN;

    g_autoptr(GString) prelude = g_string_new(NULL);
    append_parameters(prelude, unit, function, call);
    append_slice(prelude, unit, body->begin + 1, returns ? last->begin : body->end - 1);

    SCOPED(edit) edit = {.unit = unit};
    edit_remove(&edit, function);
    edit_replace(&edit, statement->begin, statement->begin, prelude->str);
    if (returns && last->descendants > 0)
        edit_substitute(&edit, call, last + 1);
    else
        edit_remove(&edit, node_parent(unit, call));
    return with_edit(subject, &edit);
}

/* The argument as the parameter has it: a float that is passed as an integer needs a cast. */
static char *argument_text(const struct unit *unit, const struct node *parameter,
                           const struct node *argument)
{
    g_autofree char *type = unit_slice(unit, parameter->begin, parameter->name);
    g_autofree char *value = unit_slice(unit, argument->begin, argument->end);
    bool is_operand = argument->kind <= NODE_PARENTHESES;
    g_autofree char *operand = is_operand ? g_strdup(value) : g_strdup_printf("(%s)", value);
    return argument->conversion.float_size ? g_strdup_printf("(%s)%s", type, operand)
                                           : g_strdup(operand);
}

/* For a function that only returns an expression, where its parameters cannot become variables. */
static struct trace *inline_result(const struct subject *subject, const struct node *function)
{
    const struct unit *unit = subject->unit;
    const struct node *statement = node_last_child(function) + 1;
    g_autoptr(GString) text = g_string_new("(");
    for (size_t at = statement->begin + 1; at + 1 < statement->end; at++) {
        g_autofree char *word = NULL;
        for (size_t i = 0; !word && call_nth_argument(subject->node, i); i++) {
            const struct node *parameter = node_nth_child(function, NODE_PARAMETER, i);
            if (parameter && unit_mentions(unit, at, parameter->name))
                word = argument_text(unit, parameter, call_nth_argument(subject->node, i));
        }
        word = word ?: unit_slice(unit, at, at + 1);
        g_string_append_printf(text, "%s ", word);
    }

    SCOPED(edit) edit = {.unit = unit};
    edit_remove(&edit, function);
    edit_replace(&edit, subject->node->begin, subject->node->end,
                 g_string_append_c(text, ')')->str);
    return with_edit(subject, &edit);
}

struct trace *inline_call(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *call = subject->node;
    const struct node *function = call->kind == NODE_CALL ? call_callee(unit, call) : NULL;
    if (!function)
        return NULL;

    const struct node *statement = statement_around(unit, call);
    const struct node *body = node_last_child(function);
    bool is_only_call = unit_count_mentions(unit, 0, unit->tokens.count, function->name) == 2;
    if (!statement || !body || body->kind != NODE_BLOCK || !is_only_call || !runs_through(body))
        return NULL;

    uint64_t key = KEY(node_key(unit, call), node_key(unit, function));
    if (IS_NEW(subject, key, false))
        PROPOSE(inline_body(subject, function, statement));

    bool only_returns = body->descendants > 1 && body[1].kind == NODE_RETURN;
    return only_returns && IS_NEW(subject, key, true) ? inline_result(subject, function) : NULL;
}

struct trace *drop_result(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *function = subject->node;
    if (function->kind != NODE_FUNCTION || function->name <= function->begin ||
        unit_has(unit, function->name - 1, "void") || !IS_NEW(subject, node_key(unit, function)))
        return NULL;

    /* Words such as __device__ say where it runs. */
    size_t begin = function->name;
    while (begin > function->begin &&
           strncmp(unit_end(unit, begin - 1, begin) - MIN(unit->tokens.items[begin - 1].length, 2),
                   "__", 2) != 0)
        begin--;

    SCOPED(edit) edit = {.unit = unit};
    edit_replace(&edit, begin, function->name, "void");
    FOR_EACH_DESCENDANT (node, function) {
        if (node->kind == NODE_RETURN)
            edit_replace(&edit, node->begin, node->begin + 1, "");
    }
    return with_edit(subject, &edit);
}
