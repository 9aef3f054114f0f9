#include "check/loaded_names.h"

#include "core/base/definitions.h"

enum {
    MOST_ROUNDS = 16
};

struct function {
    struct definition_tokens tokens;
    size_t end;
    GHashTable *loaded; /* its variables' names */
};

struct loaded_names {
    const char *text;
    struct token_list tokens;
    GHashTable *by_name; /* the functions that were looked for; NULL for a built-in one */
    GPtrArray *functions;
    bool has_grown;
};

static void function_free(void *data)
{
    struct function *function = data;
    g_hash_table_unref(function->loaded);
    g_free(function);
}

static char *word_at(const struct loaded_names *names, size_t index)
{
    return token_list_join(&names->tokens, index, index + 1, "");
}

static struct function *reach_function(struct loaded_names *names, const char *name)
{
    struct function *function = NULL;
    if (g_hash_table_lookup_extended(names->by_name, name, NULL, (void **)&function))
        return function;

    struct definition_tokens found;
    if (definition_find(&names->tokens, name, &found)) {
        function = g_new(struct function, 1);
        *function = (struct function){found, token_list_match(&names->tokens, found.body),
                                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        g_ptr_array_add(names->functions, function);
    }
    g_hash_table_insert(names->by_name, g_strdup(name), function);
    return function;
}

static bool ends_operand(const struct token_list *tokens, size_t index)
{
    return tokens->items[index].kind != TOKEN_PUNCTUATION || token_list_has(tokens, index, ")") ||
           token_list_has(tokens, index, "]");
}

/* Built-in functions that read memory say so in their names. */
static bool reads_memory(const struct loaded_names *names, size_t index)
{
    const struct token_list *tokens = &names->tokens;
    const struct token *token = &tokens->items[index];
    if (token->kind == TOKEN_WORD && token_list_has(tokens, index + 1, "(")) {
        g_autofree char *name = word_at(names, index);
        return strstr(name, "read") || strstr(name, "load") || strstr(name, "atom");
    }
    return token_is(token, "[") || token_is(token, "->") ||
           (token_is(token, "*") && index > 0 && !ends_operand(tokens, index - 1));
}

static bool has_loaded(const struct loaded_names *names, const struct function *function,
                       size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        g_autofree char *word = word_at(names, i);
        if (reads_memory(names, i) || g_hash_table_contains(function->loaded, word))
            return true;
    }
    return false;
}

/* The comma, semicolon or closing bracket that ends the expression from `first`. */
static size_t expression_end(const struct token_list *tokens, size_t first)
{
    size_t i = first;
    for (; i < tokens->count; i++) {
        const struct token *token = &tokens->items[i];
        if (token->kind != TOKEN_PUNCTUATION)
            continue;
        if (strchr(",;)]}", token->text[0]))
            break;
        if (strchr("([{", token->text[0]))
            i = token_list_match(tokens, i);
    }
    return MIN(i, tokens->count);
}

static void mark(struct loaded_names *names, struct function *function, size_t name)
{
    if (names->tokens.items[name].kind == TOKEN_WORD)
        names->has_grown |= g_hash_table_add(function->loaded, word_at(names, name));
}

static void follow_call(struct loaded_names *names, struct function *caller, size_t name)
{
    const struct token_list *tokens = &names->tokens;
    g_autofree char *word = word_at(names, name);
    struct function *callee = reach_function(names, word);
    size_t close = token_list_match(tokens, name + 1);
    size_t parameter = callee ? callee->tokens.name + 2 : 0;
    for (size_t argument = name + 2;
         callee && argument < close && parameter < callee->tokens.close;) {
        size_t argument_end = expression_end(tokens, argument);
        size_t parameter_end = expression_end(tokens, parameter);
        if (has_loaded(names, caller, argument, argument_end))
            mark(names, callee, parameter_end - 1);
        argument = argument_end + 1;
        parameter = parameter_end + 1;
    }
}

static bool assigns(const struct token *token)
{
    return token->kind == TOKEN_PUNCTUATION && token->text[token->length - 1] == '=' &&
           !token_is(token, "==") && !token_is(token, "!=") && !token_is(token, "<=") &&
           !token_is(token, ">=");
}

static void follow_function(struct loaded_names *names, struct function *function)
{
    const struct token_list *tokens = &names->tokens;
    for (size_t i = function->tokens.body + 1; i + 1 < MIN(function->end, tokens->count); i++) {
        if (tokens->items[i].kind == TOKEN_WORD && token_list_has(tokens, i + 1, "("))
            follow_call(names, function, i);
        if (assigns(&tokens->items[i]) &&
            has_loaded(names, function, i + 1, expression_end(tokens, i + 1)))
            mark(names, function, i - 1);
    }
}

struct loaded_names *loaded_names_new(const char *text, const char *kernel)
{
    struct loaded_names *names = g_new(struct loaded_names, 1);
    *names = (struct loaded_names){
        .text = text,
        .tokens = tokenize(text),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .functions = g_ptr_array_new_with_free_func(function_free),
        .has_grown = true,
    };

    reach_function(names, kernel);
    for (int round = 0; names->has_grown && round < MOST_ROUNDS; round++) {
        names->has_grown = false;
        for (unsigned i = 0; i < names->functions->len; i++)
            follow_function(names, names->functions->pdata[i]);
    }
    return names;
}

void loaded_names_free(struct loaded_names *names)
{
    if (!names)
        return;

    token_list_clear(&names->tokens);
    g_hash_table_unref(names->by_name);
    g_ptr_array_unref(names->functions);
    g_free(names);
}

/* The index of the function's first token that starts at or after the offset. */
static size_t token_from(const struct loaded_names *names, const struct function *function,
                         size_t offset)
{
    size_t index = function->tokens.body;
    while (index < function->end && names->tokens.items[index].text < names->text + offset)
        index++;
    return index;
}

bool is_loaded_value(const struct loaded_names *names, size_t begin, size_t end)
{
    for (unsigned i = 0; i < names->functions->len; i++) {
        const struct function *function = names->functions->pdata[i];
        if (has_loaded(names, function, token_from(names, function, begin),
                       token_from(names, function, end)))
            return true;
    }
    return false;
}
