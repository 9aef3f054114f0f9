#include "source/text/declarations.h"

#include "core/base/digest.h"
#include "core/base/tokens.h"

/* The index after any `__attribute__((…))` at `index`. */
static size_t skip_attributes(const struct token_list *tokens, size_t index)
{
    while (token_list_has(tokens, index, "__attribute__"))
        index = token_list_match(tokens, index + 1) + 1;
    return index;
}

static void append_to_type(GString *type, const struct token *token)
{
    if (type->len > 0 && type->str[type->len - 1] != '*')
        g_string_append_c(type, ' ');
    g_string_append_len(type, token->text, (gssize)token->length);
}

/* Reads "TYPE name" or "TYPE name[]" from `first` up to `end`. */
static bool read_parameter(const struct token_list *tokens, size_t first, size_t end,
                           struct kernel_parameter *parameter)
{
    g_autoptr(GString) type = g_string_new(NULL);
    const struct token *last = NULL;

    size_t i = skip_attributes(tokens, first);
    for (; i < end && !token_is(&tokens->items[i], "["); i = skip_attributes(tokens, i + 1)) {
        if (last)
            append_to_type(type, last);
        last = &tokens->items[i];
    }
    if (!last || last->kind != TOKEN_WORD || type->len == 0)
        return false;

    parameter->name = g_strndup(last->text, last->length);
    parameter->type = g_strconcat(type->str, i < end ? " *" : "", NULL);
    return true;
}

static bool read_parameters(const struct token_list *tokens, size_t open, size_t close,
                            struct kernel_declaration *declaration)
{
    size_t first = open + 1;
    for (size_t i = first; i <= close; i++) {
        const struct token *token = &tokens->items[i];
        if (token->in_directive)
            return false;

        if (token_is(token, "(")) {
            i = token_list_match(tokens, i);
        } else if (i == close || token_is(token, ",")) {
            if (!read_parameter(tokens, first, i, list_add(&declaration->parameters)))
                return false;
            first = i + 1;
        }
    }
    return true;
}

static void read_definition(const struct token_list *tokens, size_t name, size_t close, size_t body,
                            struct kernel_declaration *declaration)
{
    *declaration = (struct kernel_declaration){0};
    if (!read_parameters(tokens, name + 1, close, declaration))
        kernel_declaration_clear(declaration);

    g_autofree char *text = token_list_join(tokens, name, token_list_match(tokens, body), " ");
    declaration->digest = id_from_text(text);
    declaration->line = tokens->items[name].line;
}

bool kernel_declaration_find(const char *source, const char *name,
                             struct kernel_declaration *declaration)
{
    SCOPED(token_list) tokens = tokenize(source);
    for (size_t i = 0; name && i < tokens.count; i++) {
        if (tokens.items[i].in_directive || !token_is(&tokens.items[i], name) ||
            !token_list_has(&tokens, i + 1, "("))
            continue;

        size_t close = token_list_match(&tokens, i + 1);
        size_t body = skip_attributes(&tokens, close + 1);
        if (token_list_has(&tokens, body, "{")) {
            read_definition(&tokens, i, close, body, declaration);
            return true;
        }
        i = body - 1;
    }
    return false;
}

void kernel_declaration_clear(struct kernel_declaration *declaration)
{
    FOR_EACH (parameter, declaration->parameters) {
        g_free(parameter->name);
        g_free(parameter->type);
    }
    g_free(declaration->parameters.items);
    g_free(declaration->digest);
    *declaration = (struct kernel_declaration){0};
}
