#include "minimizer/passes/edit.h"

void edit_clear(struct edit *edit)
{
    FOR_EACH (splice, edit->splices)
        g_free(splice->text);
    g_free(edit->splices.items);
}

void edit_replace(struct edit *edit, size_t begin, size_t end, const char *text)
{
    *list_add(&edit->splices) = (struct splice){begin, end, g_strdup(text)};
}

void edit_remove(struct edit *edit, const struct node *node)
{
    /* The body of a loop, a branch or a label must be some statement. */
    bool is_body = node_is_statement(node) && node_parent(edit->unit, node)->kind != NODE_BLOCK;
    edit_replace(edit, node->begin, node->end, is_body ? ";" : "");
}

static bool is_removed(const struct edit *edit, size_t index)
{
    FOR_EACH (splice, edit->splices) {
        if (splice->begin <= index && index < splice->end)
            return true;
    }
    return false;
}

/* Items must go from first to last, so that the last knows which comma is left to take. */
void edit_remove_item(struct edit *edit, const struct node *node)
{
    if (unit_has(edit->unit, node->end, ",")) {
        edit_replace(edit, node->begin, node->end + 1, "");
        return;
    }

    size_t begin = node->begin;
    while (is_removed(edit, begin - 1))
        begin--;
    edit_replace(edit, begin - unit_has(edit->unit, begin - 1, ","), node->end, "");
}

void edit_remove_declarator(struct edit *edit, const struct node *node)
{
    const struct unit *unit = edit->unit;
    size_t begin = node->name;
    while (unit_has(unit, begin - 1, "*"))
        begin--;

    if (unit_has(unit, begin - 1, ","))
        edit_replace(edit, begin - 1, node->end, "");
    else if (unit_has(unit, node->end, ","))
        edit_replace(edit, begin, node->end + 1, "");
    else if (node_parent(unit, node)->kind == NODE_DECLARATION)
        edit_remove(edit, node_parent(unit, node));
    else
        edit_replace(edit, node->begin, node->end + unit_has(unit, node->end, ";"), "");
}

static bool needs_brackets(const struct unit *unit, const struct node *place,
                           const struct node *expression)
{
    static const char *const openers[] = {"(", "[", "{", ",", ";", "=", "return", NULL};
    static const char *const closers[] = {")", "]", "}", ",", ";", NULL};
    static const char *const selectors[] = {".", "->", "[", NULL};

    if (expression->kind <= NODE_PARENTHESES)
        return false;
    if (expression->kind == NODE_UNARY)
        return unit_has_any(unit, place->end, selectors);
    return !unit_has_any(unit, place->begin - 1, openers) ||
           !unit_has_any(unit, place->end, closers);
}

void edit_substitute(struct edit *edit, const struct node *node, const struct node *expression)
{
    g_autofree char *bare = unit_slice(edit->unit, expression->begin, expression->end);
    g_autofree char *bracketed = g_strdup_printf("(%s)", bare);
    bool brackets = needs_brackets(edit->unit, node, expression);
    edit_replace(edit, node->begin, node->end, brackets ? bracketed : bare);
}

/* At one place an insertion comes first, then the outer of two replacements. */
static int compare_splices(const void *first, const void *second)
{
    const struct splice *a = first;
    const struct splice *b = second;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;

    size_t a_end = a->end > a->begin ? a->end : SIZE_MAX;
    size_t b_end = b->end > b->begin ? b->end : SIZE_MAX;
    return (a_end < b_end) - (a_end > b_end);
}

char *edit_result(struct edit *edit)
{
    const struct unit *unit = edit->unit;
    if (edit->splices.count > 0)
        qsort(edit->splices.items, edit->splices.count, sizeof(struct splice), compare_splices);

    GString *result = g_string_new(NULL);
    const char *copied = unit->text;
    FOR_EACH (splice, edit->splices) {
        const char *start = unit_start(unit, splice->begin);
        if (start < copied)
            continue;

        g_string_append_len(result, copied, start - copied);
        g_string_append_printf(result, " %s ", splice->text);
        copied = unit_end(unit, splice->begin, splice->end);
    }
    g_string_append(result, copied);
    return g_string_free(result, FALSE);
}
