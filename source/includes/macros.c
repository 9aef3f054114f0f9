#include "source/includes/macros.h"

enum {
    DEEPEST_EXPANSION = 16,
    MOST_EXPANSIONS = 256,
    MOST_PARAMETERS = 8,
};

/* Stands after a name to say that it was undefined. */
static const char undefined[] = "\x7f";

struct list {
    struct slice items[MOST_PARAMETERS];
    size_t count;
};

struct expansion {
    const struct pack *macros;
    struct slice active[DEEPEST_EXPANSION];
    int depth;
    int steps;
};

void macros_define(struct pack *macros, struct slice definition)
{
    pack_add(macros, definition.bytes, definition.size);
}

void macros_undefine(struct pack *macros, struct slice name)
{
    SCOPED_PACK definition = {0};
    pack_append(&definition, name.bytes, name.size);
    pack_append(&definition, undefined, strlen(undefined));
    macros_define(macros, pack_slice(&definition));
}

struct slice macros_find(const struct pack *macros, struct slice name)
{
    struct slice found = {0};
    struct slice rest = pack_slice(macros);
    for (struct slice definition; name.size > 0 && pack_next(&rest, &definition);) {
        if (definition.size >= name.size && definition.bytes[0] == name.bytes[0] &&
            slice_equal(slice_take_word(&definition), name))
            found = definition;
    }
    return slice_equal(found, slice_of(undefined)) ? (struct slice){0} : found;
}

/* Takes "(a, b)" off the text. False where it does not start with such a list. */
static bool take_list(struct slice *text, struct list *list)
{
    if (text->size == 0 || text->bytes[0] != '(')
        return false;

    size_t start = 1;
    int depth = 0;
    for (size_t at = 0; at < text->size; at++) {
        char c = text->bytes[at];
        depth += (c == '(') - (c == ')');
        if ((depth == 0 || (depth == 1 && c == ',')) && list->count < MOST_PARAMETERS) {
            list->items[list->count++] =
                slice_trim((struct slice){text->bytes + start, at - start});
            start = at + 1;
        }
        if (depth == 0) {
            slice_take(text, at + 1);
            return true;
        }
    }
    return false;
}

/* A word, a quoted string, or else one character. */
static struct slice take_token(struct slice *text)
{
    const char *closing =
        text->bytes[0] == '"' ? memchr(text->bytes + 1, '"', text->size - 1) : NULL;
    if (closing)
        return slice_take(text, closing + 1 - text->bytes);

    struct slice word = slice_take_word(text);
    return word.size > 0 ? word : slice_take(text, 1);
}

static void expand(struct expansion *expansion, struct slice text, struct pack *out);

static bool starts_with_hash(struct slice text)
{
    text = slice_trim(text);
    return text.size > 0 && text.bytes[0] == '#';
}

/* As in C, an argument is expanded first unless # or ## stands beside its parameter. */
static void substitute(struct expansion *expansion, struct slice body,
                       const struct list *parameters, const struct list *arguments,
                       struct pack *out)
{
    int hashes = 0;
    while (body.size > 0) {
        struct slice token = take_token(&body);
        if (token.bytes[0] == '#' || is_blank(token.bytes[0])) {
            hashes += token.bytes[0] == '#';
            continue;
        }

        size_t i = 0;
        while (i < parameters->count && !slice_equal(parameters->items[i], token))
            i++;
        bool is_parameter = i < parameters->count;
        struct slice text = is_parameter ? arguments->items[i] : token;

        const char *edge = hashes == 1 ? "\"" : "";
        pack_append(out, hashes == 0 ? " " : edge, hashes < 2);
        if (is_parameter && hashes == 0 && !starts_with_hash(body))
            expand(expansion, text, out);
        else
            pack_append(out, text.bytes, text.size);
        pack_append(out, edge, strlen(edge));
        hashes = 0;
    }
}

static bool may_expand(struct expansion *expansion, struct slice name)
{
    for (int i = 0; i < expansion->depth; i++) {
        if (slice_equal(expansion->active[i], name))
            return false;
    }
    return expansion->depth < DEEPEST_EXPANSION && expansion->steps++ < MOST_EXPANSIONS;
}

/* False where the token is no macro, or lacks its arguments. */
static bool expand_macro(struct expansion *expansion, struct slice name, struct slice *rest,
                         struct pack *out)
{
    struct slice body = macros_find(expansion->macros, name);
    if (!body.bytes || !may_expand(expansion, name))
        return false;

    struct list parameters = {0};
    struct list arguments = {0};
    if (take_list(&body, &parameters)) {
        *rest = slice_trim(*rest);
        if (!take_list(rest, &arguments))
            return false;
    }

    SCOPED_PACK replaced = {0};
    substitute(expansion, body, &parameters, &arguments, &replaced);
    expansion->active[expansion->depth++] = name;
    expand(expansion, pack_slice(&replaced), out);
    expansion->depth--;
    return true;
}

static void expand(struct expansion *expansion, struct slice text, struct pack *out)
{
    while (text.size > 0) {
        struct slice token = take_token(&text);
        if (!is_word_character(token.bytes[0]) || !expand_macro(expansion, token, &text, out))
            pack_append(out, token.bytes, token.size);
    }
}

void macros_expand_name(const struct pack *macros, struct slice text, struct pack *name)
{
    SCOPED_PACK expanded = {0};
    expand(&(struct expansion){.macros = macros}, text, &expanded);

    for (size_t i = 0; i < expanded.size; i++) {
        if (!is_blank(expanded.bytes[i]) && !strchr("\"<>", expanded.bytes[i]))
            pack_append(name, &expanded.bytes[i], 1);
    }
}
