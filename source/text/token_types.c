#include "source/text/token_types.h"

#include "core/base/definitions.h"
#include "core/trace/options.h"
#include "source/text/token_layout.h"

/* Among the aliases where the source has a `#pragma pack`, which tokens do not follow. */
#define PACKING_KEY "#pack"

enum {
    MOST_LOOKUPS = 32 /* bounds the work on definitions that go round in circles */
};

/* A name with two different meanings, as under #if, has none that can be trusted. */
static void define_as(GHashTable *aliases, const char *name, const char *meaning)
{
    const char *earlier = g_hash_table_lookup(aliases, name);
    bool differs = earlier && strcmp(earlier, meaning) != 0;
    g_hash_table_replace(aliases, g_strdup(name), g_strdup(differs ? UNSURE_MEANING : meaning));
}

static void define(GHashTable *aliases, const struct token_list *tokens, size_t name, size_t first,
                   size_t end)
{
    g_autofree char *key = token_list_join(tokens, name, name + 1, "");
    g_autofree char *meaning = token_list_join(tokens, first, end, " ");
    define_as(aliases, key, meaning);
}

/* The index after "struct TAG { FIELDS }" with its attributes, of which parts may be missing. */
static size_t struct_end(const struct token_list *tokens, size_t start, size_t *tag, bool *has_body)
{
    size_t i = skip_attributes_at(tokens, start + 1);
    bool has_tag = i < tokens->count && tokens->items[i].kind == TOKEN_WORD;
    *tag = has_tag ? i++ : 0;
    *has_body = token_list_has(tokens, i, "{");
    return MIN(*has_body ? skip_attributes_at(tokens, token_list_match(tokens, i) + 1) : i,
               tokens->count);
}

static char *tag_key(const struct token_list *tokens, size_t tag)
{
    g_autofree char *name = token_list_join(tokens, tag, tag + 1, "");
    return g_strconcat("struct ", name, NULL);
}

/* Returns the index after it. */
static size_t read_struct(GHashTable *aliases, const struct token_list *tokens, size_t start)
{
    size_t tag = 0;
    bool has_body = false;
    size_t end = struct_end(tokens, start, &tag, &has_body);
    if (tag && has_body) {
        g_autofree char *key = tag_key(tokens, tag);
        g_autofree char *meaning = token_list_join(tokens, start, end, " ");
        define_as(aliases, key, meaning);
    }
    return end;
}

/* Returns the index of the last token read. */
static size_t read_typedef(GHashTable *aliases, const struct token_list *tokens, size_t start)
{
    size_t end = start + 1;
    if (token_list_has(tokens, end, "struct") || token_list_has(tokens, end, "enum"))
        end = read_struct(aliases, tokens, end);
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
        } else if (token_list_has(tokens, i, "struct") && !tokens->items[i].in_directive) {
            i = read_struct(aliases, tokens, i) - 1;
        } else if (token_list_has(tokens, i, "pragma") && token_list_has(tokens, i + 1, "pack")) {
            define_as(aliases, PACKING_KEY, "");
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
    bool is_hidden;   /* by a word that could stand for anything */
    char *definition; /* of the struct that it is */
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

/* Returns the index after it. */
static size_t read_struct_use(struct type_reading *reading, const struct token_list *tokens,
                              size_t start)
{
    size_t tag = 0;
    bool has_body = false;
    size_t end = struct_end(tokens, start, &tag, &has_body);
    if (token_list_has(tokens, start, "enum")) {
        read_word(reading, "int");
        return end;
    }

    g_autofree char *key = tag_key(tokens, tag);
    g_free(reading->definition);
    reading->definition = has_body ? token_list_join(tokens, start, end, " ")
                                   : g_strdup(g_hash_table_lookup(reading->aliases, key));
    return end;
}

static void read_words(struct type_reading *reading, const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    size_t i = skip_attributes_at(&tokens, 0);
    for (; i < tokens.count && !token_list_has(&tokens, i, "(");
         i = skip_attributes_at(&tokens, i)) {
        g_autofree char *word = token_list_join(&tokens, i, i + 1, "");
        if (strcmp(word, "struct") == 0 || strcmp(word, "enum") == 0) {
            i = read_struct_use(reading, &tokens, i);
        } else if (strcmp(word, "union") == 0) {
            reading->is_hidden = true;
            return;
        } else {
            read_word(reading, word);
            i++;
        }
    }
}

static void settle_number(const struct type_reading *reading, struct source_type *type)
{
    g_autofree char *name = g_steal_pointer(&type->number);
    if (reading->is_unsigned)
        type->number = g_strconcat("u", name ?: reading->is_hidden ? "" : "int", NULL);
    else
        type->number = g_strdup(name);

    struct number_type number;
    if (type->kind == TYPE_UNKNOWN && reading->stars <= 1 && type_number(type, &number)) {
        type->kind = TYPE_NUMBER;
        type->size = type->alignment = number_type_room(&number);
    } else {
        g_clear_pointer(&type->number, g_free);
    }
}

static struct source_type read_type(const struct macro_scope *scope, const char *written, int depth)
{
    struct type_reading reading = {.language = scope->language, .aliases = scope->meanings};
    read_words(&reading, written);
    g_autofree char *definition = reading.definition;
    struct source_type type = reading.type;
    type.written = g_strdup(written);
    type.is_pointer = reading.stars > 0;

    /* A word that is not known may be an image's access, but hardly changes a number. */
    if (type.kind == TYPE_IMAGE && reading.is_hidden)
        type.is_const = type.is_write_only = false;
    settle_number(&reading, &type);

    bool has_layout = definition && type.kind == TYPE_UNKNOWN && reading.stars <= (depth == 0) &&
                      !g_hash_table_contains(scope->meanings, PACKING_KEY);
    if (has_layout && layout_from_text(scope, definition, depth, read_type, &type))
        type.kind = TYPE_RECORD;
    return type;
}

struct source_type type_from_text(const struct api_source *language, GHashTable *aliases,
                                  const char *written)
{
    return read_type(&(struct macro_scope){language, aliases, false}, written, 0);
}
