#include "source/clang/device_macros.h"

#include "core/trace/options.h"

enum {
    MOST_NAMES = 1024,
    ROOM_PER_NAME = 128,
};

/* Another compiler can be given a number, but not what one driver's header makes of a name. */
#define PLAIN_VALUE "^([-+ ()]|[0-9][\\w.]*+)*$"

/* ---- What a source asks about */

static bool is_directive(const struct token_list *tokens, size_t start, const char *pattern)
{
    g_autofree char *word = token_list_join(tokens, start + 1, MIN(start + 2, tokens->count), "");
    return g_pattern_match_simple(pattern, word);
}

/* From each name that the source defines to the starts of those directives. */
static GHashTable *find_definitions(const struct token_list *tokens)
{
    GHashTable *definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i + 2 < tokens->count; i++) {
        if (!tokens->items[i].starts_directive || !token_list_has(tokens, i + 1, "define"))
            continue;

        g_autofree char *name = token_list_join(tokens, i + 2, i + 3, "");
        if (!g_hash_table_contains(definitions, name))
            g_hash_table_insert(definitions, g_strdup(name), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(definitions, name), GSIZE_TO_POINTER(i));
    }
    return definitions;
}

struct name_search {
    const struct token_list *tokens;
    GHashTable *definitions;
    GHashTable *settled;  /* names that are listed, or need not be */
    GHashTable *followed; /* the source's macros whose values count */
    GPtrArray *pending;   /* the starts of their definitions */
    struct string_list names;
};

/* The words that the options settle, or that no device decides. */
static GHashTable *settled_words(const char *options)
{
    static const char *const fixed[] = {"defined", "__LINE__", "__FILE__", "__COUNTER__",
                                        "__VA_ARGS__"};
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_hash_table_add(words, g_strdup(fixed[i]));

    SCOPED(string_list) arguments = options_macro_arguments(options);
    FOR_EACH (argument, arguments) {
        const char *name = option_value(*argument);
        g_hash_table_add(words, g_strndup(name, strcspn(name, "=(")));
    }
    return words;
}

static bool value_counts(const struct token_list *tokens, size_t index)
{
    size_t before = index - 1 - token_list_has(tokens, index - 1, "(");
    return !token_list_has(tokens, before, "defined") && !token_list_has(tokens, before, "ifdef") &&
           !token_list_has(tokens, before, "ifndef");
}

/* Of the directive at `start`, after its first `skipped` tokens. */
static void read_words(struct name_search *search, size_t start, size_t skipped)
{
    const struct token_list *tokens = search->tokens;
    size_t end = token_list_directive_end(tokens, start);
    for (size_t i = start + skipped; i < end && search->names.count < MOST_NAMES; i++) {
        g_autofree char *word = token_list_join(tokens, i, i + 1, "");
        if (tokens->items[i].kind != TOKEN_WORD || g_str_has_prefix(word, "__has_"))
            continue;

        GPtrArray *starts = g_hash_table_lookup(search->definitions, word);
        if (!starts && g_hash_table_add(search->settled, g_strdup(word)))
            string_list_add(&search->names, "%s", word);
        if (starts && value_counts(tokens, i) && g_hash_table_add(search->followed, starts))
            g_ptr_array_extend(search->pending, starts, NULL, NULL);
    }
}

/* The words of the conditionals, through the source's own macros, but for those macros. */
static struct string_list tested_names(const struct unit *unit)
{
    const struct token_list *tokens = &unit->tokens;
    g_autoptr(GHashTable) definitions = find_definitions(tokens);
    g_autoptr(GHashTable) settled = settled_words(unit->options);
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    struct name_search search = {tokens, definitions, settled, followed, pending, {0}};

    for (size_t i = 0; i < tokens->count; i++) {
        if (tokens->items[i].starts_directive &&
            (is_directive(tokens, i, "if*") || is_directive(tokens, i, "elif*")))
            read_words(&search, i, 2);
    }
    for (unsigned i = 0; i < pending->len; i++)
        read_words(&search, GPOINTER_TO_SIZE(pending->pdata[i]), 3);
    return search.names;
}

/* ---- Asking the device */

/* The names as one string expression, with a line for each: "=" and its value, or "-". */
static GBytes *run_probe(const struct source_target *target, const struct unit *unit,
                         const char *options, const struct string_list *names)
{
    static const char prelude[] = "#define crashtool_quote(x) #x\n"
                                  "#define crashtool_value(x) crashtool_quote(x)\n";
    g_autoptr(GString) expression = g_string_new("\n");
    FOR_EACH (name, *names)
        g_string_append_printf(expression,
                               "#ifdef %s\n\"=\" crashtool_value(%s) \"\\n\"\n"
                               "#else\n\"-\\n\"\n#endif\n",
                               *name, *name);

    AUTO(trace) probe = api_sources[unit->api]->string_probe(prelude, expression->str, options,
                                                             names->count * ROOM_PER_NAME);
    return target->run_probe(target, probe);
}

static char *answer_key(const char *options, const char *name)
{
    return g_strconcat(options, "\n", name, NULL);
}

/* A failure is kept too, as an empty line, so that the device is asked once. */
static void ask_device(struct source_target *target, const struct unit *unit, const char *options,
                       const struct string_list *names)
{
    g_autoptr(GBytes) buffer = run_probe(target, unit, options, names);
    g_autofree char *text = value_text(&(struct value){.kind = VALUE_BYTES, .bytes = buffer});
    g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);

    bool is_whole = g_strv_length(lines) == names->count + 1;
    for (size_t i = 0; i < names->count; i++)
        g_hash_table_replace(target->answers, answer_key(options, names->items[i]),
                             g_strdup(is_whole ? lines[i] : ""));
}

static const char *find_answer(const struct source_target *target, const char *options,
                               const char *name)
{
    g_autofree char *key = answer_key(options, name);
    return g_hash_table_lookup(target->answers, key);
}

/* False, with nothing added, where the device does not answer. */
static bool add_answers(struct source_target *target, const struct unit *unit,
                        const struct string_list *names, struct macro_list *macros)
{
    LOCK_SCOPE(&target->mutex);
    if (!target->answers)
        target->answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    /* Macros and folders change nothing that the compiler predefines. */
    g_autofree char *options = options_without(unit->options, "DUI");
    bool is_new = false;
    FOR_EACH (name, *names)
        is_new |= !find_answer(target, options, *name);
    if (is_new)
        ask_device(target, unit, options, names);

    FOR_EACH (name, *names) {
        const char *line = find_answer(target, options, *name);
        if (!*line) {
            macro_list_clear(macros);
            return false;
        }

        const char *value =
            g_regex_match_simple(PLAIN_VALUE, line + 1, G_REGEX_RAW, 0) ? line + 1 : *name;
        *list_add(macros) = (struct pair){g_strdup(*name), *line == '=' ? g_strdup(value) : NULL};
    }
    return true;
}

struct macro_list device_macros(struct source_target *target, const struct unit *unit)
{
    static const struct device_info no_description;
    SCOPED(string_list) names = tested_names(unit);
    struct macro_list macros = {0};

    if (names.count > 0 && api_sources[unit->api]->describe_macros &&
        !(target->run_probe && api_sources[unit->api]->string_probe &&
          add_answers(target, unit, &names, &macros)))
        api_sources[unit->api]->describe_macros(target->description ?: &no_description,
                                                unit->options, &names, &macros);
    return macros;
}

char *macro_directives(const struct macro_list *macros)
{
    GString *text = g_string_new(NULL);
    FOR_EACH (macro, *macros) {
        /* Where the other compiler has its own meaning for a name, that serves better than none. */
        if (g_strcmp0(macro->name, macro->value) == 0) {
            g_string_append_printf(text, "#ifndef %s\n#define %s %s\n#endif\n", macro->name,
                                   macro->name, macro->name);
            continue;
        }

        g_string_append_printf(text, "#undef %s\n", macro->name);
        if (macro->value)
            g_string_append_printf(text, "#define %s %s\n", macro->name, macro->value);
    }
    return g_string_free(text, FALSE);
}

void macro_list_clear(struct macro_list *macros)
{
    FOR_EACH (macro, *macros)
        pair_clear(macro);
    g_free(macros->items);
    *macros = (struct macro_list){0};
}

void source_target_clear(struct source_target *target)
{
    g_clear_pointer(&target->answers, g_hash_table_unref);
    g_mutex_clear(&target->mutex);
}
