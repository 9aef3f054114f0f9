#include "core/base/definitions.h"

#include "core/base/digest.h"

size_t skip_attributes_at(const struct token_list *tokens, size_t index)
{
    while (token_list_has(tokens, index, "__attribute__"))
        index = token_list_match(tokens, index + 1) + 1;
    return index;
}

struct definition_tokens definition_tokens_at(const struct token_list *tokens, size_t name)
{
    size_t close = token_list_match(tokens, name + 1);
    return (struct definition_tokens){name, close, skip_attributes_at(tokens, close + 1)};
}

bool definition_find(const struct token_list *tokens, const char *name,
                     struct definition_tokens *found)
{
    for (size_t i = 0; name && i < tokens->count; i++) {
        if (tokens->items[i].in_directive || !token_is(&tokens->items[i], name) ||
            !token_list_has(tokens, i + 1, "("))
            continue;

        *found = definition_tokens_at(tokens, i);
        if (token_list_has(tokens, found->body, "{"))
            return true;
        i = found->body - 1;
    }
    return false;
}

char *definition_digest(const char *source, const char *name)
{
    SCOPED(token_list) tokens = tokenize(source);
    struct definition_tokens found;
    if (!definition_find(&tokens, name, &found))
        return NULL;

    size_t end = token_list_match(&tokens, found.body);
    g_autofree char *text = token_list_join(&tokens, found.name, end, " ");
    return id_from_text(text);
}

int definition_line(const char *source, const char *name)
{
    SCOPED(token_list) tokens = tokenize(source);
    struct definition_tokens found;
    return definition_find(&tokens, name, &found) ? tokens.items[found.name].line : 0;
}

char *name_in_source(const char *kernel)
{
    const char *end = strchrnul(kernel, '<');
    const char *colon = memrchr(kernel, ':', end - kernel);
    const char *start = colon ? colon + 1 : kernel;
    return g_strndup(start, end - start);
}

bool kernel_names_agree(const char *first, const char *second)
{
    if (!first || !second)
        return first == second;

    g_autofree char *plain_first = name_in_source(first);
    g_autofree char *plain_second = name_in_source(second);
    return strcmp(first, second) == 0 || strcmp(plain_first, second) == 0 ||
           strcmp(first, plain_second) == 0;
}
