#include "source/text/token_types.h"

#include "core/trace/options.h"

#define UNTRUSTED_MEANING "?"

enum {
    MOST_LOOKUPS = 32 /* bounds the work on definitions that go round in circles */
};

/* A name with two different meanings, as under #if, has none that can be trusted. */
static void define(GHashTable *aliases, const struct token_list *tokens, size_t name, size_t first,
                   size_t end)
{
    char *key = token_list_join(tokens, name, name + 1, "");
    g_autofree char *meaning = token_list_join(tokens, first, end, " ");
    const char *earlier = g_hash_table_lookup(aliases, key);
    bool differs = earlier && strcmp(earlier, meaning) != 0;
    g_hash_table_replace(aliases, key, g_strdup(differs ? UNTRUSTED_MEANING : meaning));
}

/* Returns the index of the last token read. */
static size_t read_typedef(GHashTable *aliases, const struct token_list *tokens, size_t start)
{
    size_t end = start + 1;
    while (end < tokens->count &&
           (tokens->items[end].kind == TOKEN_WORD || token_list_has(tokens, end, "*")))
        end++;

    if (end > start + 2 && token_list_has(tokens, end, ";"))
        define(aliases, tokens, end - 1, start + 1, end - 1);
    return end - 1;
}

GHashTable *type_aliases(const struct token_list *tokens, const char *options)
{
    GHashTable *aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < tokens->count; i++) {
        if (token_list_has(tokens, i, "typedef")) {
            i = read_typedef(aliases, tokens, i);
        } else if (tokens->items[i].starts_directive && token_list_has(tokens, i + 1, "define")) {
            size_t end = token_list_directive_end(tokens, i);
            if (end > i + 2)
                define(aliases, tokens, i + 2, i + 3, end);
        }
    }

    SCOPED(string_list) arguments = options_macro_arguments(options);
    FOR_EACH (argument, arguments) {
        const char *name = option_value(*argument);
        const char *equals = strchr(name, '=');
        if (equals)
            g_hash_table_replace(aliases, g_strndup(name, equals - name), g_strdup(equals + 1));
    }
    return aliases;
}

struct type_reading {
    const struct api_source *language;
    GHashTable *aliases;
    int lookups;
    int stars;
    bool is_unsigned;
    bool is_hidden; /* by a word that could stand for anything */
    struct source_type type;
};

static void read_words(struct type_reading *reading, const char *text);

static void read_word(struct type_reading *reading, const char *word)
{
    static const char *const idle[] = {"volatile", "restrict", "__restrict", "signed", NULL};
    const char *meaning = g_hash_table_lookup(reading->aliases, word);
    struct source_type *type = &reading->type;
    struct number_type number;

    if (strcmp(word, "*") == 0)
        reading->stars++;
    else if (strcmp(word, "const") == 0)
        type->is_const |= reading->stars == 0;
    else if (strcmp(word, "unsigned") == 0)
        reading->is_unsigned = true;
    else if (number_type_named(word, &number))
        type->number = type->number ?: g_strdup(word);
    else if (g_strv_contains(idle, word) || reading->language->read_type_word(word, type))
        return;
    else if (meaning && ++reading->lookups <= MOST_LOOKUPS)
        read_words(reading, meaning);
    else
        reading->is_hidden = true;
}

static void read_words(struct type_reading *reading, const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    for (size_t i = 0; i < tokens.count && !token_list_has(&tokens, i, "("); i++) {
        g_autofree char *word = token_list_join(&tokens, i, i + 1, "");
        read_word(reading, word);
    }
}

struct source_type type_from_text(const struct api_source *language, GHashTable *aliases,
                                  const char *written)
{
    struct type_reading reading = {.language = language, .aliases = aliases};
    read_words(&reading, written);

    struct source_type type = reading.type;
    type.written = g_strdup(written);
    type.is_pointer = reading.stars > 0;

    /* A word that is not known may be an image's access, but hardly changes a number. */
    if (type.kind == TYPE_IMAGE && reading.is_hidden)
        type.is_const = type.is_write_only = false;

    g_autofree char *name = g_steal_pointer(&type.number);
    if (reading.is_unsigned)
        type.number = g_strconcat("u", name ?: reading.is_hidden ? "" : "int", NULL);
    else
        type.number = g_strdup(name);

    struct number_type number;
    if (type.kind == TYPE_UNKNOWN && reading.stars <= 1 && type_number(&type, &number)) {
        type.kind = TYPE_NUMBER;
        type.size = type.alignment = number_type_room(&number);
    } else {
        g_clear_pointer(&type.number, g_free);
    }
    return type;
}
