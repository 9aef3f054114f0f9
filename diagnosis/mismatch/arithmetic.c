#include "diagnosis/mismatch/arithmetic.h"

#include "diagnosis/context/api_rules.h"
#include "source/text/api_results.h"

#define CONVERSION_SIGN 'c'

enum {
    WIDEST_VECTOR = 16
};

struct rewriting {
    const struct unit *unit;
    const struct source *expanded;
    GString *definitions;
    GString *text;
    unsigned conversions;
};

static void append_node(struct rewriting *rewriting, const struct node *node);

static int line_of(const struct rewriting *rewriting, const struct node *node)
{
    const char *path = NULL;
    return source_origin(rewriting->expanded, rewriting->unit->tokens.items[node->begin].line,
                         &path);
}

static const char *start_of(const struct unit *unit, const struct node *node)
{
    return unit_start(unit, node->begin);
}

static const char *end_of(const struct unit *unit, const struct node *node)
{
    return unit_end(unit, node->begin, node->end);
}

/* ---- Which nodes get a check */

static bool has_side_effects(const struct unit *unit, const struct node *node)
{
    static const char *const changes[] = {"++", "--", "=", "+=", "-=", NULL};
    for (size_t i = node->begin; i < node->end; i++) {
        const struct token *token = &unit->tokens.items[i];
        g_autofree char *word = g_strndup(token->text, token->length);
        if (unit_has_any(unit, i, changes) ||
            api_results[unit->api]->latitude_of(word, (struct precision){0}).is_atomic)
            return true;
    }
    return false;
}

/* The size of an array, the value of a case, and the like must stay constants. */
static bool must_stay_constant(const struct unit *unit, const struct node *node)
{
    const struct node *parent = node_parent(unit, node);
    if (!node_is_expression(node) || !parent)
        return node->kind == NODE_RECORD || node->kind == NODE_TYPEDEF;
    if (parent->kind == NODE_LABEL || parent->kind == NODE_FUNCTION ||
        parent->kind == NODE_PARAMETER)
        return true;
    if (parent->kind == NODE_VARIABLE && !unit_has(unit, node->begin - 1, "="))
        return true;

    bool has_names = node->kind == NODE_NAME || node->kind == NODE_CALL;
    FOR_EACH_DESCENDANT (below, node)
        has_names |= below->kind == NODE_NAME || below->kind == NODE_CALL;
    return !has_names;
}

/* The first character of the token at `index`, if that is one of `operators`; else 0. */
static char sign_at(const struct unit *unit, size_t index, const char *const *operators)
{
    return unit_has_any(unit, index, operators) ? unit->tokens.items[index].text[0] : '\0';
}

static bool is_numeric(const struct node *node)
{
    return node && (node->traits & NODE_IS_NUMERIC);
}

/* ---- Rewriting */

static void append_with_children(struct rewriting *rewriting, const struct node *node,
                                 const char *start, const char *end)
{
    FOR_EACH_CHILD (child, node) {
        if (child->begin >= child->end || start_of(rewriting->unit, child) < start)
            continue;

        g_string_append_len(rewriting->text, start, start_of(rewriting->unit, child) - start);
        append_node(rewriting, child);
        start = end_of(rewriting->unit, child);
    }
    g_string_append_len(rewriting->text, start, MAX(end - start, 0));
}

static void append_unchanged(struct rewriting *rewriting, const struct node *node)
{
    append_with_children(rewriting, node, start_of(rewriting->unit, node),
                         end_of(rewriting->unit, node));
}

static void append_operation(struct rewriting *rewriting, char sign, const struct node *left,
                             const struct node *right)
{
    g_string_append_printf(rewriting->text, " crashtool_apply(%d, '%c', %c, (",
                           line_of(rewriting, right), sign, sign);
    if (left)
        append_node(rewriting, left);
    g_string_append(rewriting->text, left ? "), (" : "0), (");
    append_node(rewriting, right);
    g_string_append(rewriting->text, "))");
}

/* What is changed in place is read once more for the check. `amount` is NULL for 1. */
static void append_change(struct rewriting *rewriting, const struct node *node, char sign,
                          const struct node *target, const struct node *amount)
{
    const struct unit *unit = rewriting->unit;
    g_autofree char *changed = unit_slice(unit, target->begin, target->end);
    g_autofree char *by = amount ? unit_slice(unit, amount->begin, amount->end) : g_strdup("1");
    g_string_append_printf(rewriting->text, "(crashtool_check(%d, '%c', (%s), (%s)), ",
                           line_of(rewriting, node), sign, changed, by);
    append_unchanged(rewriting, node);
    g_string_append_c(rewriting->text, ')');
}

static bool append_binary(struct rewriting *rewriting, const struct node *node)
{
    static const char *const plain[] = {"+", "-", "*", "/", "%", NULL};
    static const char *const in_place[] = {"+=", "-=", "*=", "/=", "%=", NULL};
    const struct unit *unit = rewriting->unit;
    const struct node *left = node + 1;
    const struct node *right = node_last_child(node);
    if (!right || right == left || !is_numeric(left) || !is_numeric(right))
        return false;

    if (sign_at(unit, left->end, plain))
        append_operation(rewriting, sign_at(unit, left->end, plain), left, right);
    else if (sign_at(unit, left->end, in_place) && !has_side_effects(unit, left) &&
             !has_side_effects(unit, right))
        append_change(rewriting, node, sign_at(unit, left->end, in_place), left, right);
    else
        return false;
    return true;
}

static bool append_unary(struct rewriting *rewriting, const struct node *node)
{
    static const char *const steps[] = {"++", "--", NULL};
    const struct unit *unit = rewriting->unit;
    const struct node *operand = node_last_child(node);
    if (!is_numeric(operand))
        return false;

    size_t at = operand->begin == node->begin ? operand->end : node->begin;
    if (sign_at(unit, at, steps) && !has_side_effects(unit, operand))
        append_change(rewriting, node, sign_at(unit, at, steps), operand, NULL);
    else if (unit_has(unit, at, "-"))
        append_operation(rewriting, '-', NULL, operand);
    else
        return false;
    return true;
}

static void open_conversion(struct rewriting *rewriting, const struct node *node)
{
    g_autofree char *name = g_strdup_printf("crashtool_convert%u", rewriting->conversions++);
    g_autofree char *label =
        g_strdup_printf(UNDEFINED_MARK " %d %c", line_of(rewriting, node), CONVERSION_SIGN);
    api_rules[rewriting->unit->api]->define_check(
        rewriting->definitions, &(struct value_check){name, label, .conversion = node->conversion});
    g_string_append_printf(rewriting->text, " %s((", name);
}

static void append_node(struct rewriting *rewriting, const struct node *node)
{
    const struct unit *unit = rewriting->unit;
    if (must_stay_constant(unit, node) ||
        !(node->kind == NODE_FUNCTION || node_enclosing(unit, node, NODE_FUNCTION))) {
        g_string_append_len(rewriting->text, start_of(unit, node),
                            end_of(unit, node) - start_of(unit, node));
        return;
    }

    bool converts = node->conversion.float_size && node->conversion.width <= WIDEST_VECTOR &&
                    node->conversion.integer_size <= sizeof(int64_t);
    if (converts)
        open_conversion(rewriting, node);

    bool is_done = (node->kind == NODE_BINARY && append_binary(rewriting, node)) ||
                   (node->kind == NODE_UNARY && append_unary(rewriting, node));
    if (!is_done)
        append_unchanged(rewriting, node);
    if (converts)
        g_string_append(rewriting->text, "))");
}

static char *text_with_checks(const struct unit *written, struct parser *parser)
{
    g_autofree char *marked = parser_expand_marked(parser, written);
    if (!marked)
        return NULL;

    SCOPED(source) expanded = source_from_text(marked);
    SCOPED(unit) unit = unit_with_text(written, expanded.text);
    if (!parser_parse_typed(parser, &unit))
        return NULL;

    g_autoptr(GString) definitions = g_string_new(api_results[unit.api]->arithmetic_checks);
    g_autoptr(GString) text = g_string_new(NULL);
    struct rewriting rewriting = {&unit, &expanded, definitions, .text = text};
    append_with_children(&rewriting, unit.nodes, unit.text, unit.text + strlen(unit.text));
    return g_strconcat(definitions->str, "\n", text->str, NULL);
}

struct trace *trace_with_arithmetic_checks(const struct trace *trace, struct parser *parser)
{
    AUTO(model) model = model_new(trace);
    AUTO(trace) checked = trace_copy(trace);
    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        SCOPED(unit) written = unit_of_program(model, *program);
        g_autofree char *text = text_with_checks(&written, parser);
        if (!text)
            return NULL;
        program_set_source(checked, *program, text);
    }
    return programs.count > 0 ? g_steal_pointer(&checked) : NULL;
}

/* ---- Reading */

struct undefined_operation first_undefined_operation(const struct replay_result *result)
{
    struct undefined_operation found = {0};
    char *at = result->output ? strstr(result->output, UNDEFINED_MARK) : NULL;
    if (!at)
        return found;

    found.line = (int)g_ascii_strtoll(at + strlen(UNDEFINED_MARK), &at, 10);
    if (at[0] != ' ' || !at[1] || !strchr("+-*/%c", at[1]))
        return (struct undefined_operation){0};

    found.sign = at[1];
    found.left = g_ascii_strtoll(at + 2, &at, 10);
    found.right = g_ascii_strtoll(at, &at, 10);
    if (found.sign != CONVERSION_SIGN) {
        bool is_by_zero = strchr("/%", found.sign) && found.right == 0;
        found.kind = is_by_zero ? UNDEFINED_DIVISION : UNDEFINED_OVERFLOW;
        return found;
    }

    /* Three ids come before the bits of the float. */
    g_ascii_strtoll(at, &at, 10);
    union {
        uint32_t bits;
        float number;
    } printed = {(uint32_t)g_ascii_strtoull(at, &at, 10)};
    return (struct undefined_operation){UNDEFINED_CONVERSION, found.line, .number = printed.number};
}
