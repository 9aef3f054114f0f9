#include "source/text/token_facts.h"

#include "core/base/definitions.h"
#include "source/text/conditionals.h"
#include "source/text/token_types.h"
#include <stdio.h>

struct reading {
    const struct api_source *language;
    const struct token_list *tokens;
    GHashTable *aliases;
};

static bool is_word(const struct token_list *tokens, size_t index)
{
    return index < tokens->count && tokens->items[index].kind == TOKEN_WORD &&
           !tokens->items[index].in_directive;
}

static bool is_call(const struct token_list *tokens, size_t index)
{
    return is_word(tokens, index) && token_list_has(tokens, index + 1, "(") &&
           !token_list_has(tokens, index, "__attribute__");
}

static void append_to_type(GString *type, const struct token *token)
{
    if (type->len > 0 && type->str[type->len - 1] != '*')
        g_string_append_c(type, ' ');
    g_string_append_len(type, token->text, (gssize)token->length);
}

/* Reads "TYPE name" or "TYPE name[]" from `first` up to `end`. */
static bool read_parameter(const struct reading *reading, size_t first, size_t end,
                           struct source_parameter *parameter)
{
    const struct token_list *tokens = reading->tokens;
    g_autoptr(GString) type = g_string_new(NULL);
    const struct token *last = NULL;

    size_t i = skip_attributes_at(tokens, first);
    for (; i < end && !token_list_has(tokens, i, "["); i = skip_attributes_at(tokens, i + 1)) {
        if (last)
            append_to_type(type, last);
        last = &tokens->items[i];
    }
    if (!last || last->kind != TOKEN_WORD || type->len == 0)
        return false;

    g_string_append(type, i < end ? " *" : "");
    parameter->name = g_strndup(last->text, last->length);
    parameter->type = type_from_text(reading->language, reading->aliases, type->str);
    return true;
}

static bool read_parameters(const struct reading *reading, struct definition_tokens at,
                            struct source_function *function)
{
    const struct token_list *tokens = reading->tokens;
    size_t first = at.name + 2;
    if (first + token_list_has(tokens, first, "void") == at.close)
        return true;

    for (size_t i = first; i <= at.close; i++) {
        if (tokens->items[i].in_directive)
            return false;

        if (token_list_has(tokens, i, "(")) {
            i = token_list_match(tokens, i);
        } else if (i == at.close || token_list_has(tokens, i, ",")) {
            if (!read_parameter(reading, first, i, list_add(&function->parameters)))
                return false;
            first = i + 1;
        }
    }
    return true;
}

static void forget_parameters(struct source_function *function)
{
    FOR_EACH (parameter, function->parameters)
        source_parameter_clear(parameter);
    function->parameters.count = 0;
    g_clear_pointer(&function->parameters.items, g_free);
}

static void read_calls(const struct token_list *tokens, size_t first, size_t end,
                       struct source_function *function)
{
    for (size_t i = first; i < end; i++) {
        if (is_call(tokens, i))
            *list_add(&function->calls) = (struct source_call){
                .name = token_list_join(tokens, i, i + 1, ""), .line = tokens->items[i].line};
    }
}

/* Its declaration begins at `start`, and it ends at `end`. */
static struct source_function read_function(const struct reading *reading, size_t start,
                                            struct definition_tokens at, size_t end)
{
    const struct token_list *tokens = reading->tokens;
    size_t result =
        at.name - MIN(at.name - start, token_list_has(tokens, at.name - 1, "*") ? 2 : 1);
    g_autofree char *written = token_list_join(tokens, result, at.name, " ");

    struct source_function function = {
        .name = token_list_join(tokens, at.name, at.name + 1, ""),
        .line = tokens->items[at.name].line,
        .is_defined = token_list_has(tokens, at.body, "{"),
        .attributes = token_list_join(tokens, start, at.body, " "),
        .result = type_from_text(reading->language, reading->aliases, written),
    };
    function.is_overloaded = strstr(function.attributes, "overloadable") != NULL;
    function.has_parameters = read_parameters(reading, at, &function);
    if (!function.has_parameters)
        forget_parameters(&function);
    read_calls(tokens, at.body, end, &function);
    return function;
}

static void link_calls(struct source_facts *facts)
{
    g_autoptr(GHashTable) definitions = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = facts->functions.count; i-- > 0;) {
        struct source_function *function = &facts->functions.items[i];
        if (function->is_defined)
            function->is_overloaded |=
                !g_hash_table_insert(definitions, function->name, GSIZE_TO_POINTER(i + 1));
    }

    FOR_EACH (function, facts->functions) {
        FOR_EACH (call, function->calls)
            call->callee = GPOINTER_TO_UINT(g_hash_table_lookup(definitions, call->name));
    }
}

/* An #if may unbalance the braces of a body, so one ends before the next definition at the latest.
 */
static size_t end_of_body(const struct token_list *tokens, size_t body)
{
    int depth = 0;
    size_t i = body;
    for (; i < tokens->count; i++) {
        if (tokens->items[i].in_directive)
            continue;

        depth += token_list_has(tokens, i, "{") - token_list_has(tokens, i, "}");
        if (depth == 0)
            break;
        if (token_list_has(tokens, i, "void") && is_call(tokens, i + 1))
            return i - 1;
    }
    return i;
}

struct source_facts facts_from_tokens(const struct api_source *language, const char *text,
                                      const char *options)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(BUFSIZ);
    SCOPED(token_list) tokens = tokens_under_options(language, text, options, texts);
    g_autoptr(GHashTable) aliases = type_aliases(&tokens, options);
    struct reading reading = {language, &tokens, aliases};
    struct source_facts facts = {0};

    for (size_t i = 0, start = 0; i < tokens.count; i++) {
        if (is_call(&tokens, i)) {
            struct definition_tokens at = definition_tokens_at(&tokens, i);
            bool is_declared = token_list_has(&tokens, at.body, ";") &&
                               (is_word(&tokens, i - 1) || token_list_has(&tokens, i - 1, "*"));
            i = at.close;
            if (is_declared || token_list_has(&tokens, at.body, "{")) {
                i = end_of_body(&tokens, at.body);
                *list_add(&facts.functions) = read_function(&reading, start, at, i);
                start = i + 1;
            }
        } else if (tokens.items[i].in_directive || token_list_has(&tokens, i, ";")) {
            start = i + 1;
        }
    }

    link_calls(&facts);
    return facts;
}
