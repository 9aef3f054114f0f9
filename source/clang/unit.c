#include "source/clang/unit.h"

#include "core/base/hash.h"

static uint64_t token_hash(const struct token *token)
{
    return hash_bytes(token->text, token->length);
}

struct unit unit_make(uint32_t program, const char *text, const char *options)
{
    struct unit unit = {.program = program, .text = g_strdup(text), .options = g_strdup(options)};
    unit.tokens = tokenize(unit.text);

    /* Sums over pairs of neighbours give any run's key at once, and depend on its order. */
    const struct token *tokens = unit.tokens.items;
    unit.sums = g_new0(uint64_t, unit.tokens.count + 1);
    for (size_t i = 1; i < unit.tokens.count; i++)
        unit.sums[i] = unit.sums[i - 1] + KEY(token_hash(&tokens[i - 1]), token_hash(&tokens[i]));
    return unit;
}

struct unit unit_of_program(const struct model *model, uint32_t program)
{
    SCOPED(source) source = program_source(model->trace, program);
    g_autofree char *options = model_options(model, program);

    struct unit unit = unit_make(program, source.text ?: "", options);
    if (source.text)
        unit.api = call_api(model_object(model, program)->maker)->api;
    return unit;
}

struct unit unit_with_text(const struct unit *unit, const char *text)
{
    struct unit changed = unit_make(unit->program, text, unit->options);
    changed.api = unit->api;
    return changed;
}

void unit_clear(struct unit *unit)
{
    token_list_clear(&unit->tokens);
    g_free(unit->text);
    g_free(unit->options);
    g_free(unit->sums);
    g_free(unit->nodes);
    *unit = (struct unit){0};
}

/* ---- Tokens */

bool unit_has(const struct unit *unit, size_t index, const char *text)
{
    return token_list_has(&unit->tokens, index, text);
}

bool unit_has_any(const struct unit *unit, size_t index, const char *const *texts)
{
    for (; *texts; texts++) {
        if (unit_has(unit, index, *texts))
            return true;
    }
    return false;
}

bool unit_same_token(const struct unit *unit, size_t index, size_t other)
{
    const struct token *a = &unit->tokens.items[index];
    const struct token *b = &unit->tokens.items[other];
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

bool unit_mentions(const struct unit *unit, size_t index, size_t name)
{
    return unit_same_token(unit, index, name) && !unit_has(unit, index - 1, ".") &&
           !unit_has(unit, index - 1, "->");
}

size_t unit_count_mentions(const struct unit *unit, size_t begin, size_t end, size_t name)
{
    size_t count = 0;
    for (size_t i = begin; i < end; i++)
        count += unit_mentions(unit, i, name);
    return count;
}

uint64_t unit_key(const struct unit *unit, size_t begin, size_t end)
{
    if (begin >= end)
        return 0;
    return KEY(token_hash(&unit->tokens.items[begin]), unit->sums[end - 1] - unit->sums[begin]);
}

const char *unit_start(const struct unit *unit, size_t index)
{
    return index < unit->tokens.count ? unit->tokens.items[index].text : strchr(unit->text, 0);
}

const char *unit_end(const struct unit *unit, size_t begin, size_t end)
{
    if (begin >= end)
        return unit_start(unit, begin);
    return unit->tokens.items[end - 1].text + unit->tokens.items[end - 1].length;
}

char *unit_slice(const struct unit *unit, size_t begin, size_t end)
{
    return g_strndup(unit_start(unit, begin), unit_end(unit, begin, end) - unit_start(unit, begin));
}

/* ---- Nodes */

const struct node *node_parent(const struct unit *unit, const struct node *node)
{
    return &unit->nodes[node->parent];
}

const struct node *node_last_child(const struct node *node)
{
    const struct node *last = NULL;
    FOR_EACH_CHILD (child, node)
        last = child;
    return last;
}

bool node_is_written(const struct unit *unit, const struct node *node)
{
    static const char *const after[] = {
        "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--", NULL};
    static const char *const before[] = {"++", "--", "&", NULL};
    return unit_has_any(unit, node->end, after) || (node_parent(unit, node)->kind == NODE_UNARY &&
                                                    unit_has_any(unit, node->begin - 1, before));
}

const struct node *node_enclosing(const struct unit *unit, const struct node *node,
                                  enum node_kind kind)
{
    while (node->kind != kind && node != unit->nodes)
        node = node_parent(unit, node);
    return node->kind == kind ? node : NULL;
}

const struct node *node_nth_child(const struct node *node, enum node_kind kind, size_t index)
{
    FOR_EACH_CHILD (child, node) {
        if (child->kind == kind && index-- == 0)
            return child;
    }
    return NULL;
}

const struct node *unit_function(const struct unit *unit, const char *name)
{
    if (!unit->nodes)
        return NULL;

    FOR_EACH_CHILD (node, unit->nodes) {
        if (node->kind == NODE_FUNCTION && (node->traits & NODE_IS_DEFINITION) &&
            unit_has(unit, node->name, name))
            return node;
    }
    return NULL;
}

const struct node *call_callee(const struct unit *unit, const struct node *call)
{
    g_autofree char *name = unit_slice(unit, call->begin, call->begin + 1);
    return unit_function(unit, name);
}

const struct node *call_nth_argument(const struct node *call, size_t index)
{
    FOR_EACH_CHILD (child, call) {
        if (child->begin > call->begin && index-- == 0)
            return child;
    }
    return NULL;
}
