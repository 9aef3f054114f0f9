#include "compare/latitude.h"

enum {
    UNSEEN_ULPS = 64 /* for the functions of a kernel that came with no source */
};

struct reading {
    const struct api_results *api;
    struct precision precision;
    GHashTable *called; /* the names of what the kernel reaches; NULL where any may be */
};

static GHashTable *names_called(const struct source_facts *facts, const char *kernel)
{
    if (!facts || !facts->is_compiled || !facts_function(facts, kernel))
        return NULL;

    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) functions = facts_reachable(facts, kernel);
    for (unsigned i = 0; i < functions->len; i++) {
        const struct source_function *function = functions->pdata[i];
        FOR_EACH (call, function->calls)
            g_hash_table_add(names, call->name);
    }
    return names;
}

static bool is_float_token(const struct token *token, const char *text)
{
    struct number_type type;
    if (token->kind == TOKEN_NUMBER)
        return strchr(text, '.') || (strpbrk(text, "eE") && !strpbrk(text, "xX"));
    return strstr(text, "float") || strstr(text, "double") ||
           (number_type_named(text, &type) && type.is_float);
}

/* A call that is a statement by itself. */
static bool drops_result(const struct token_list *tokens, size_t index)
{
    static const char *const starts[] = {";", "{", "}", ")", "else"};
    size_t end = token_list_match(tokens, index + 1);
    bool follows_cast = token_list_has(tokens, index - 1, ")") &&
                        token_list_has(tokens, index - 3, "(") &&
                        !token_list_has(tokens, index - 4, "if");
    for (size_t i = 0; i < G_N_ELEMENTS(starts) && !follows_cast; i++) {
        if (token_list_has(tokens, index - 1, starts[i]))
            return token_list_has(tokens, end + 1, ";");
    }
    return false;
}

static void read_tokens(const struct reading *reading, const struct token_list *tokens,
                        struct kernel_latitude *kernel)
{
    g_autoptr(GHashTable) counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < tokens->count; i++) {
        const struct token *token = &tokens->items[i];
        g_autofree char *text = g_strndup(token->text, token->length);
        kernel->uses_floats |= is_float_token(token, text);
        if (token->kind != TOKEN_WORD ||
            (reading->called && !g_hash_table_contains(reading->called, text)))
            continue;

        struct latitude own = reading->api->latitude_of(text, reading->precision);
        kernel->has_atomics |= own.is_atomic;
        kernel->depends_on_order |= own.leaves_order || (own.is_atomic && !drops_result(tokens, i));
        if (own.ulps > 0 && g_hash_table_add(counted, g_steal_pointer(&text))) {
            kernel->uses_floats = true;
            kernel->ulps += own.ulps;
            kernel->absolute += own.absolute;
        }
    }
}

static struct kernel_latitude latitude_in_unit(const struct model *model,
                                               struct source_reader *reader, uint32_t unit,
                                               const char *name)
{
    SCOPED(source) source = program_source(model->trace, unit);
    if (!source.text || !*source.text)
        return (struct kernel_latitude){UNSEEN_ULPS, .uses_floats = true, .has_atomics = true,
                                        .depends_on_order = true};

    const struct api_results *api = api_results[trace_api(model->trace)];
    g_autofree char *options = model_options(model, unit);
    g_autofree char *both = g_strjoin("\n", source.text, options, NULL);
    g_autoptr(GHashTable) called = names_called(program_facts(reader, unit), name);
    struct reading reading = {api, .precision = api->precision_of(both, options), .called = called};

    SCOPED(token_list) tokens = tokenize(both);
    struct kernel_latitude kernel = {.has_source = true,
                                     .keeps_variables = api->has_own_variables(&tokens)};
    read_tokens(&reading, &tokens, &kernel);
    return kernel;
}

struct kernel_latitude kernel_latitude_of(const struct model *model, struct source_reader *reader,
                                          uint32_t kernel)
{
    const struct object *object = trace_object(model->trace, kernel);
    struct kernel_latitude all = {0};
    SCOPED(program_list) units = model_units(model, model_object(model, kernel)->parent);
    FOR_EACH (unit, units) {
        struct kernel_latitude own =
            latitude_in_unit(model, reader, *unit, object ? object->name : NULL);
        kernel_latitude_join(&all, &own);
    }
    return all;
}

void kernel_latitude_join(struct kernel_latitude *all, const struct kernel_latitude *more)
{
    all->ulps += more->ulps;
    all->absolute += more->absolute;
    all->has_source |= more->has_source;
    all->uses_floats |= more->uses_floats;
    all->has_atomics |= more->has_atomics;
    all->depends_on_order |= more->depends_on_order;
    all->keeps_variables |= more->keeps_variables;
}
