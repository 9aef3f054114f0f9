#include "diagnosis/runs/arrays.h"

#include "diagnosis/runs/probe.h"

enum {
    MOST_ARRAYS = 64
};

struct search {
    struct diagnosis_context *context;
    enum array_space space;
    struct array_list arrays;
    struct string_list sizes; /* an expression for each */
};

void array_list_clear(struct array_list *arrays)
{
    g_free(arrays->items);
    *arrays = (struct array_list){0};
}

static bool is_wanted_type(const char *type, enum array_space space)
{
    if (g_regex_match_simple("\\b(return|else|do|typedef|(__)?constant)\\b", type, G_REGEX_RAW, 0))
        return false;

    bool is_local = g_regex_match_simple("\\b(__)?local\\b", type, G_REGEX_RAW, 0);
    return is_local == (space == ARRAYS_LOCAL);
}

static void read_declarator(struct search *search, const char *type, size_t name)
{
    const struct outline *outline = &search->context->outline;
    struct span bounds = {name + 1, name + 1};
    while (outline_has(outline, bounds.end, "[") && !outline_has(outline, bounds.end + 1, "]"))
        bounds.end = outline_inside(outline, bounds.end).end + 1;
    if (bounds.end == bounds.first || search->arrays.count == MOST_ARRAYS)
        return;

    g_autofree char *dimensions = outline_text(outline, bounds);
    string_list_add(&search->sizes, "sizeof(%s %s)", type, dimensions);
    *list_add(&search->arrays) = (struct array){
        .name = keep(search->context, outline_word(outline, name)),
        .line = outline->tokens.items[name].line,
    };
}

/* A declaration of arrays is two or more words, the last a name, and then brackets. */
static void read_statement(struct search *search, struct span statement)
{
    const struct outline *outline = &search->context->outline;
    size_t end = statement.first;
    while (outline_is_word(outline, end))
        end++;
    if (end < statement.first + 2)
        return;

    g_autofree char *type = outline_text(outline, (struct span){statement.first, end - 1});
    if (!is_wanted_type(type, search->space))
        return;

    SCOPED(span_list) declarators = outline_split(outline, (struct span){end - 1, statement.end});
    FOR_EACH (declarator, declarators)
        read_declarator(search, type, declarator->first);
}

static void read_function(struct search *search, const struct function *function)
{
    const struct outline *outline = &search->context->outline;
    size_t first = function->body.first;
    for (size_t at = first; at < function->body.end; at++) {
        if (outline_has(outline, at, ";") || outline_has(outline, at, "{") ||
            outline_has(outline, at, "}")) {
            read_statement(search, (struct span){first, at});
            first = at + 1;
        }
    }
}

struct array_list kernel_arrays(struct diagnosis_context *context, enum array_space space)
{
    struct search search = {context, space, {0}, {0}};
    g_autoptr(GPtrArray) functions = outline_reachable(&context->outline, context->launch.name);
    for (unsigned i = 0; i < functions->len; i++) {
        const struct function *function = functions->pdata[i];
        if (!function->is_conditional)
            read_function(&search, function);
    }

    uint64_t sizes[MOST_ARRAYS];
    if (!probe_source(context, &search.sizes, sizes))
        array_list_clear(&search.arrays);
    for (size_t i = 0; i < search.arrays.count; i++)
        search.arrays.items[i].size = sizes[i];

    string_list_clear(&search.sizes);
    return search.arrays;
}
