#include "triage/diagnosis/data_flow.h"

enum {
    MOST_ROUNDS = 32
};

struct flow {
    const struct outline *outline;
    GHashTable *names;
};

static bool is_member(const struct outline *outline, size_t at)
{
    return outline_has(outline, at - 1, ".") || outline_has(outline, at - 1, "->");
}

static bool is_assignment(const struct outline *outline, size_t at)
{
    static const char *const operators[] = {
        "=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "<<=", ">>=", "++", "--",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (outline_has(outline, at, operators[i]))
            return true;
    }
    return false;
}

/* The token after the name at `at` with all its subscripts and members. */
static size_t skip_selectors(const struct outline *outline, size_t at)
{
    for (at++;;) {
        if (outline_has(outline, at, "["))
            at = outline_inside(outline, at).end + 1;
        else if (is_member(outline, at + 1))
            at += 2;
        else
            return at;
    }
}

static void add_names(struct flow *flow, struct span span)
{
    for (size_t at = span.first; at < span.end; at++) {
        if (outline_is_word(flow->outline, at) && !is_member(flow->outline, at))
            g_hash_table_add(flow->names, outline_word(flow->outline, at));
    }
}

static bool is_flowing(const struct flow *flow, size_t at)
{
    if (!outline_is_word(flow->outline, at) || is_member(flow->outline, at))
        return false;

    g_autofree char *name = outline_word(flow->outline, at);
    return g_hash_table_contains(flow->names, name);
}

/* From `first` to the end of its statement or declarator. */
static struct span expression_at(const struct outline *outline, size_t first, size_t limit)
{
    size_t end = first;
    while (end < limit && !outline_has(outline, end, ";") && !outline_has(outline, end, ",") &&
           !outline_has(outline, end, ")"))
        end = outline_has(outline, end, "(") ? outline_inside(outline, end).end + 1 : end + 1;
    return (struct span){first, MIN(end, limit)};
}

static void follow_call(struct flow *flow, const struct function *callee, size_t at)
{
    SCOPED(span_list) parameters = outline_split(flow->outline, callee->parameters);
    SCOPED(span_list) values = outline_split(flow->outline, outline_inside(flow->outline, at + 1));
    for (size_t i = 0; i < MIN(parameters.count, values.count); i++) {
        if (is_flowing(flow, parameters.items[i].end - 1))
            add_names(flow, values.items[i]);
    }
}

static void follow_function(struct flow *flow, const struct function *function)
{
    const struct outline *outline = flow->outline;
    for (size_t at = function->body.first; at < function->body.end; at++) {
        const struct function *callee = outline_callee(outline, at);
        if (callee)
            follow_call(flow, callee, at);

        /* A store to an array is no flow: it mostly comes later, or to another element. */
        size_t after = is_flowing(flow, at) ? skip_selectors(outline, at) : at;
        if (after != at && is_assignment(outline, after) && !outline_has(outline, at + 1, "["))
            add_names(flow, expression_at(outline, after + 1, function->body.end));
    }
}

static void add_line(struct flow *flow, int line, const char *array)
{
    const struct outline *outline = flow->outline;
    struct span whole = {0};

    for (size_t at = 0; at < outline->tokens.count; at++) {
        if (outline->tokens.items[at].line != line)
            continue;

        whole = (struct span){whole.end ? whole.first : at, at + 1};
        if (array && outline_has(outline, at, array) && outline_has(outline, at + 1, "["))
            add_names(flow, outline_inside(outline, at + 1));
    }

    if (g_hash_table_size(flow->names) == 0)
        add_names(flow, whole);
}

GHashTable *names_flowing_into(const struct outline *outline, const char *kernel, int line,
                               const char *array)
{
    struct flow flow = {outline, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    add_line(&flow, line, array);

    g_autoptr(GPtrArray) functions = outline_reachable(outline, kernel);
    unsigned known = 0;
    for (int round = 0; round < MOST_ROUNDS && g_hash_table_size(flow.names) > known; round++) {
        known = g_hash_table_size(flow.names);
        for (unsigned i = 0; i < functions->len; i++)
            follow_function(&flow, functions->pdata[i]);
    }
    return flow.names;
}

bool may_store_through(const struct outline *outline, const char *kernel, const char *parameter)
{
    const struct function *function = outline_function(outline, kernel);
    if (!function || !parameter)
        return true;

    for (size_t at = function->body.first; at < function->body.end; at++) {
        if (!outline_has(outline, at, parameter) || is_member(outline, at))
            continue;

        size_t after = skip_selectors(outline, at);
        bool escapes = after == at + 1 || outline_has(outline, at - 1, "&");
        if (escapes || is_assignment(outline, after) || outline_has(outline, at - 1, "++") ||
            outline_has(outline, at - 1, "--"))
            return true;
    }
    return false;
}
