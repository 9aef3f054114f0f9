#include "api/cuda/shrink/declarations.h"

static bool is_one_of(const struct token_list *tokens, size_t index, const char *const *words)
{
    while (*words && !token_list_has(tokens, index, *words))
        words++;
    return *words != NULL;
}

#define IS_ONE_OF(tokens, index, ...)                                                              \
    is_one_of(tokens, index, (const char *const[]){__VA_ARGS__, NULL})

static bool is_linkage(const struct token_list *tokens, size_t index)
{
    return token_list_has(tokens, index, "extern") && token_list_has(tokens, index + 1, "\"C\"");
}

/* After the opening of a namespace or of `extern "C" {`, or after any closing brace; else `at`. */
static size_t skip_scope_mark(const struct token_list *tokens, size_t at)
{
    if (IS_ONE_OF(tokens, at, "}", ";"))
        return at + 1;
    if (!is_linkage(tokens, at) && !token_list_has(tokens, at, "namespace"))
        return at;
    if (token_list_has(tokens, at + 1, "{"))
        return at + 2;
    return token_list_has(tokens, at + 2, "{") ? at + 3 : at;
}

static size_t skip_template_head(const struct token_list *tokens, size_t angle)
{
    int depth = 0;
    size_t at = angle;
    do {
        depth += token_list_has(tokens, at, "<") - token_list_has(tokens, at, ">") -
                 2 * token_list_has(tokens, at, ">>");
        at = (token_list_has(tokens, at, "(") ? token_list_match(tokens, at) : at) + 1;
    } while (depth > 0 && at < tokens->count);
    return MIN(at, tokens->count);
}

static bool names_function(const struct token_list *tokens, size_t index)
{
    return !IS_ONE_OF(tokens, index, "__attribute__", "__launch_bounds__", "__align__", "alignas",
                      "decltype", "__cluster_dims__", "__maxnreg__", "sizeof");
}

static struct declaration read_declaration(const struct token_list *tokens, size_t begin)
{
    struct declaration found = {begin, .head = begin + (is_linkage(tokens, begin) ? 2 : 0)};
    if (token_list_has(tokens, found.head, "template") &&
        token_list_has(tokens, found.head + 1, "<")) {
        found.angle = found.head + 1;
        found.head = skip_template_head(tokens, found.angle);
    }

    bool may_be_function = !IS_ONE_OF(tokens, found.head, "typedef", "using");
    size_t at = found.head;
    for (; at < tokens->count && !token_list_has(tokens, at, ";") && !found.has_body; at++) {
        may_be_function &=
            !IS_ONE_OF(tokens, at, "=", "{") || IS_ONE_OF(tokens, at - 1, "operator");
        if (token_list_has(tokens, at, "(") && may_be_function && !found.name && at > begin &&
            names_function(tokens, at - 1))
            found.name = at - 1;

        found.has_body = found.name && token_list_has(tokens, at, "{");
        if (IS_ONE_OF(tokens, at, "(", "{") && !tokens->items[at].in_directive)
            at = token_list_match(tokens, at);
    }
    found.end = MIN(at + !found.has_body, tokens->count);
    return found;
}

struct declarations declarations_read(const char *text)
{
    struct declarations declarations = {text, .tokens = tokenize(text)};
    const struct token_list *tokens = &declarations.tokens;
    for (size_t at = 0; at < tokens->count;) {
        size_t next = tokens->items[at].starts_directive ? token_list_directive_end(tokens, at)
                                                         : skip_scope_mark(tokens, at);
        if (next == at) {
            struct declaration found = read_declaration(tokens, at);
            *list_add(&declarations.all) = found;
            next = found.end;
        }
        at = MAX(next, at + 1);
    }
    return declarations;
}

void declarations_clear(struct declarations *declarations)
{
    token_list_clear(&declarations->tokens);
    g_free(declarations->all.items);
}

bool declarations_have(const struct declarations *declarations, size_t begin, size_t end,
                       const char *word)
{
    while (begin < end && !token_list_has(&declarations->tokens, begin, word))
        begin++;
    return begin < end;
}

struct rewriting rewriting_begin(const struct declarations *declarations)
{
    return (struct rewriting){declarations, g_string_new(NULL), declarations->text};
}

void rewriting_replace(struct rewriting *rewriting, size_t begin, size_t end, const char *text)
{
    const struct token_list *tokens = &rewriting->from->tokens;
    if (begin >= tokens->count || tokens->items[begin].text < rewriting->copied)
        return;

    const struct token *last = &tokens->items[CLAMP(end, 1, tokens->count) - 1];
    g_string_append_len(rewriting->text, rewriting->copied,
                        tokens->items[begin].text - rewriting->copied);
    g_string_append(rewriting->text, text);
    rewriting->copied = end > begin ? last->text + last->length : tokens->items[begin].text;
}

char *rewriting_end(struct rewriting *rewriting)
{
    return g_string_free(g_string_append(rewriting->text, rewriting->copied), FALSE);
}
