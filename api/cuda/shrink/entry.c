#include "api/cuda/shrink/entry.h"

#include "api/cuda/shrink/declarations.h"
#include "core/base/definitions.h"

/* PyCUDA's blocks are `extern "C"`, and its users put templates in ones that are `extern "C++"`. */
static bool is_linkage(const struct token_list *tokens, size_t index)
{
    return token_list_has(tokens, index, "extern") &&
           (token_list_has(tokens, index + 1, "\"C\"") ||
            token_list_has(tokens, index + 1, "\"C++\""));
}

char *source_for_search(const char *source)
{
    SCOPED(declarations) declarations = declarations_read(source);
    const struct token_list *tokens = &declarations.tokens;
    g_autofree bool *closes_block = g_new0(bool, tokens->count + 1);
    struct rewriting rewriting = rewriting_begin(&declarations);
    for (size_t i = 0; i < tokens->count; i++) {
        bool opens_block = is_linkage(tokens, i) && token_list_has(tokens, i + 2, "{");
        if (opens_block)
            closes_block[token_list_match(tokens, i + 2)] = true;

        if (is_linkage(tokens, i))
            rewriting_replace(&rewriting, i, i + 2 + opens_block, "");
        else if (closes_block[i] || token_list_has(tokens, i, "__ldg"))
            rewriting_replace(&rewriting, i, i + 1, closes_block[i] ? "" : "*");
    }
    return rewriting_end(&rewriting);
}

/* ---- Templates */

/* What stands between the commas of "<a, b<c, d>>". */
static struct string_list split_at_commas(const char *angle)
{
    struct string_list items = {0};
    const char *start = angle + 1;
    int depth = 0;
    for (const char *at = angle; *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth == 0 || (depth == 1 && *at == ',')) {
            *list_add(&items) = g_strstrip(g_strndup(start, at - start));
            start = at + 1;
        }
        if (depth == 0)
            break;
    }
    return items;
}

static void append_definition(GString *text, char *parameter, const char *argument)
{
    parameter[strcspn(parameter, "=")] = '\0';
    g_auto(GStrv) words = g_strsplit(g_strchomp(parameter), " ", -1);
    if (g_strv_length(words) < 2)
        return;

    bool is_type = strcmp(words[0], "typename") == 0 || strcmp(words[0], "class") == 0;
    if (is_type && !words[2])
        g_string_append_printf(text, "typedef %s %s;\n", argument, words[1]);
    else
        g_string_append_printf(text, "constexpr %s = %s;\n", parameter, argument);
}

/* The template's parameters as types and constants; NULL where the arguments do not fit them. */
static char *instance_definitions(const struct declarations *declarations,
                                  const struct declaration *kernel, const char *name)
{
    const char *angle = strchr(name, '<');
    if (!kernel->angle || !angle)
        return kernel->angle || angle ? NULL : g_strdup("");

    g_autofree char *head =
        token_list_join(&declarations->tokens, kernel->angle, kernel->head, " ");
    SCOPED(string_list) parameters = split_at_commas(head);
    SCOPED(string_list) arguments = split_at_commas(angle);
    if (parameters.count != arguments.count)
        return NULL;

    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < parameters.count; i++)
        append_definition(text, parameters.items[i], arguments.items[i]);
    return g_string_free(text, FALSE);
}

/* ---- The entry */

/* The kernel's prototype would no longer fit, and any instantiation would keep its template. */
static bool only_declares(const struct declarations *declarations, const struct declaration *other,
                          const char *name)
{
    return other->name && !other->has_body &&
           (token_list_has(&declarations->tokens, other->head, "template") ||
            declarations_have(declarations, other->head, other->name + 1, name));
}

static void write_entry(struct rewriting *rewriting, const struct declaration *kernel,
                        const char *definitions)
{
    g_autofree char *start = g_strconcat(definitions, "extern \"C\" ", NULL);
    rewriting_replace(rewriting, kernel->begin, kernel->head, start);
    for (size_t i = kernel->head; i < kernel->name; i++) {
        if (token_list_has(&rewriting->from->tokens, i, "static"))
            rewriting_replace(rewriting, i, i + 1, "");
    }
}

char *source_with_entry(const char *source, const char *kernel)
{
    g_autofree char *name = name_in_source(kernel);
    SCOPED(declarations) declarations = declarations_read(source);
    struct rewriting rewriting = rewriting_begin(&declarations);
    g_autofree char *definitions = NULL;

    FOR_EACH (declaration, declarations.all) {
        bool may_be_it = !definitions && declaration->has_body &&
                         token_list_has(&declarations.tokens, declaration->name, name);
        definitions =
            may_be_it ? instance_definitions(&declarations, declaration, kernel) : definitions;
        if (may_be_it && definitions)
            write_entry(&rewriting, declaration, definitions);
        else if (only_declares(&declarations, declaration, name))
            rewriting_replace(&rewriting, declaration->begin, declaration->end, "");
    }

    g_autofree char *text = rewriting_end(&rewriting);
    return definitions ? g_steal_pointer(&text) : NULL;
}
