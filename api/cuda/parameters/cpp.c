/* Reads the parameters of a `__global__` function. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <stdio.h>

#include "api/cuda/parameters/declaration.h"
#include "api/cuda/parameters/types.h"
#include "source/text/conditionals.h"

/* A macro may stand for `__global__`, but a kernel returns nothing. */
static bool is_kernel_at(const struct token_list *tokens, size_t name)
{
    for (size_t i = name; i-- > 0 && !token_list_has(tokens, i, ";") &&
                          !token_list_has(tokens, i, "}") && !token_list_has(tokens, i, "{");) {
        if (token_list_has(tokens, i, "void"))
            return true;
    }
    return false;
}

/* The token of its name; the count where no kernel has that name, or several do. */
static size_t find_kernel(const struct token_list *tokens, const char *whole_name)
{
    g_autofree char *scoped = g_strndup(whole_name, strcspn(whole_name, "<"));
    const char *name = strrchr(scoped, ':') ? strrchr(scoped, ':') + 1 : scoped;
    size_t found = tokens->count;
    for (size_t i = 0; i < tokens->count; i++) {
        if (!token_list_has(tokens, i, name) || !token_list_has(tokens, i + 1, "(") ||
            !token_list_has(tokens, token_list_match(tokens, i + 1) + 1, "{") ||
            !is_kernel_at(tokens, i))
            continue;
        if (found < tokens->count)
            return tokens->count;
        found = i;
    }
    return found;
}

static void add_parameter(const struct type_scope *scope, struct declarator parameter,
                          struct declaration *declaration)
{
    g_autofree char *written = g_strconcat(parameter.type, parameter.length ? " *" : "", NULL);
    SCOPED(type_layout) layout = {0};
    if (!type_lay_out(scope, written, &layout))
        return declaration_add(declaration, parameter.name,
                               (struct source_type){.written = g_strdup(written)});

    FOR_EACH (field, layout.fields) {
        g_autofree char *inner = field->parameter.name;
        field->parameter.name = g_strconcat(parameter.name, *inner ? "." : "", inner, NULL);
        field->index = declaration->sizes.count;
        *list_add(&declaration->fields) = TAKE(*field);
    }
    *list_add(&declaration->sizes) = layout.size;
}

bool declaration_from_cpp(const char *source, const char *options, const char *name,
                          struct declaration *declaration)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(BUFSIZ);
    SCOPED(token_list) tokens = tokens_under_options(api_sources[API_CUDA], source, options, texts);
    size_t at = find_kernel(&tokens, name);
    if (at == tokens.count)
        return false;

    SCOPED(type_scope) scope = type_scope_new(&tokens, options);
    SCOPED(string_list) parameters = texts_in_brackets(&tokens, at + 1);
    FOR_EACH (parameter, parameters) {
        g_autofree char *text = with_template_arguments(*parameter, &tokens, at, name);
        SCOPED(declarator) declarator = declarator_from(text);
        if (strcmp(text, "void") != 0)
            add_parameter(&scope, declarator, declaration);
    }
    return true;
}

bool declaration_from_symbol(const char *symbol, struct declaration *declaration)
{
    g_autofree char *whole = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS);
    SCOPED(token_list) tokens = tokenize(whole ?: "");
    size_t open = tokens.count;
    for (size_t i = 0; i < tokens.count; i++) {
        if (token_list_has(&tokens, i, "(")) {
            open = i;
            i = token_list_match(&tokens, i);
        }
    }

    SCOPED(type_scope) scope = type_scope_new(&(struct token_list){0}, NULL);
    SCOPED(string_list) types = texts_in_brackets(&tokens, open);
    FOR_EACH (type, types)
        add_parameter(&scope, (struct declarator){*type, (char *)"", NULL}, declaration);
    return open < tokens.count;
}
