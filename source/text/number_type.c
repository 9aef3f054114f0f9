/* The number types of declarations.h. */
#include "source/text/declarations.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "core/base/tokens.h"

enum {
    MOST_LOOKUPS = 32, /* bounds the work on definitions that go round in circles */
    FEWEST_DIGITS = 6, /* with fewer, %g would write 1000 as 1e+03 */
};

/* Each signed integer is followed by its unsigned twin. */
static const struct number_type scalars[] = {
    {"char", 1, 1, false, true},    {"uchar", 1, 1, false, false}, {"short", 2, 1, false, true},
    {"ushort", 2, 1, false, false}, {"int", 4, 1, false, true},    {"uint", 4, 1, false, false},
    {"long", 8, 1, false, true},    {"ulong", 8, 1, false, false}, {"half", 2, 1, true, true},
    {"float", 4, 1, true, true},    {"double", 8, 1, true, true},
};

static const char *const widths[] = {"", "2", "3", "4", "8", "16"};

static bool find_built_in(const char *word, bool is_unsigned, struct number_type *found)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++) {
        if (!g_str_has_prefix(word, scalars[i].name))
            continue;

        const char *suffix = word + strlen(scalars[i].name);
        for (size_t w = 0; w < G_N_ELEMENTS(widths); w++) {
            if (strcmp(suffix, widths[w]) == 0) {
                bool takes_twin = is_unsigned && scalars[i].is_signed && !scalars[i].is_float;
                *found = scalars[i + takes_twin];
                found->width = *suffix ? (int)strtol(suffix, NULL, 10) : 1;
                return true;
            }
        }
    }
    return false;
}

bool number_type_named(const char *word, struct number_type *found)
{
    return word && find_built_in(word, false, found);
}

size_t number_type_room(const struct number_type *type)
{
    return type->size * (type->width == 3 ? 4 : type->width);
}

/* A name with two different meanings, as under #if, has none that can be trusted. */
static void define(GHashTable *meanings, char *name, char *meaning)
{
    const char *earlier = g_hash_table_lookup(meanings, name);
    if (earlier && strcmp(earlier, meaning) != 0)
        *meaning = '\0';
    g_hash_table_replace(meanings, name, meaning);
}

/* Returns the index of the last token read. */
static size_t read_typedef(const struct token_list *tokens, size_t start, GHashTable *meanings)
{
    size_t end = start + 1;
    while (end < tokens->count && tokens->items[end].kind == TOKEN_WORD)
        end++;

    if (end > start + 2 && token_list_has(tokens, end, ";"))
        define(meanings, token_list_join(tokens, end - 1, end, ""),
               token_list_join(tokens, start + 1, end - 1, " "));
    return end - 1;
}

static void read_source(const char *source, GHashTable *meanings)
{
    SCOPED(token_list) tokens = tokenize(source);
    for (size_t i = 0; i < tokens.count; i++) {
        if (token_is(&tokens.items[i], "typedef")) {
            i = read_typedef(&tokens, i, meanings);
        } else if (tokens.items[i].starts_directive && token_list_has(&tokens, i + 1, "define")) {
            size_t end = token_list_directive_end(&tokens, i);
            if (end > i + 3)
                define(meanings, token_list_join(&tokens, i + 2, i + 3, ""),
                       token_list_join(&tokens, i + 3, end, " "));
        }
    }
}

static void read_options(const char *options, GHashTable *meanings)
{
    g_auto(GStrv) words = g_strsplit_set(options ? options : "", " \t\n", -1);
    for (size_t i = 0; words[i]; i++) {
        if (!g_str_has_prefix(words[i], "-D"))
            continue;

        const char *name = words[i][2] ? words[i] + 2 : words[i + 1];
        const char *equals = name ? strchr(name, '=') : NULL;
        if (equals)
            g_hash_table_replace(meanings, g_strndup(name, equals - name), g_strdup(equals + 1));
    }
}

static bool resolve(const char *type, GHashTable *meanings, int *lookups, struct number_type *found)
{
    SCOPED(token_list) tokens = tokenize(type);
    bool is_unsigned = false;

    FOR_EACH (token, tokens) {
        if (token_is(token, "(") || token_is(token, "struct") || token_is(token, "union"))
            return false;

        g_autofree char *word = g_strndup(token->text, token->length);
        const char *meaning = g_hash_table_lookup(meanings, word);
        is_unsigned = is_unsigned || strcmp(word, "unsigned") == 0;
        if (find_built_in(word, is_unsigned, found))
            return true;
        if (meaning && ++*lookups <= MOST_LOOKUPS && resolve(meaning, meanings, lookups, found))
            return true;
    }
    return is_unsigned && find_built_in("uint", false, found);
}

bool number_type_find(const char *type, const char *source, const char *options,
                      struct number_type *found)
{
    g_autoptr(GHashTable) meanings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    int lookups = 0;
    if (resolve(type, meanings, &lookups, found))
        return true;

    read_source(source, meanings);
    read_options(options, meanings);
    return resolve(type, meanings, &lookups, found);
}

static double half_value(uint16_t bits)
{
    enum {
        FRACTION_BITS = 10,
        TOP_EXPONENT = 31,
        BIAS = 15,
        SIGN = 0x8000
    };
    int exponent = bits >> FRACTION_BITS & TOP_EXPONENT;
    int fraction = bits & ((1 << FRACTION_BITS) - 1);
    int significand = exponent ? fraction | 1 << FRACTION_BITS : fraction;

    double magnitude = ldexp(significand, MAX(exponent, 1) - BIAS - FRACTION_BITS);
    if (exponent == TOP_EXPONENT)
        magnitude = fraction ? NAN : INFINITY;
    return bits & SIGN ? -magnitude : magnitude;
}

static char *shortest_text(double number, bool is_double)
{
    for (int digits = FEWEST_DIGITS;; digits++) {
        g_autofree char *text = g_strdup_printf("%.*g", digits, number);
        double back = is_double ? strtod(text, NULL) : strtof(text, NULL);
        if (back == number || digits == DBL_DECIMAL_DIG)
            return g_steal_pointer(&text);
    }
}

char *number_text(const struct number_type *type, const void *element)
{
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        uint16_t half;
        float single;
        double wide;
    } as = {.i64 = 0};
    memcpy(&as, element, type->size);

    if (type->is_float && type->size == sizeof as.wide)
        return shortest_text(as.wide, true);
    if (type->is_float)
        return shortest_text(type->size == sizeof as.single ? as.single : half_value(as.half),
                             false);

    const int64_t by_size[] = {[1] = as.i8, [2] = as.i16, [4] = as.i32, [8] = as.i64};
    if (type->is_signed)
        return g_strdup_printf("%" PRId64, by_size[type->size]);

    uint64_t mask = UINT64_MAX >> (64 - 8 * type->size);
    return g_strdup_printf("%" PRIu64, (uint64_t)by_size[type->size] & mask);
}
