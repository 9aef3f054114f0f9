/* Names the arguments that Numba and Triton make of a Python function's parameters. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "api/cuda/parameters/declaration.h"
#include "api/cuda/parameters/types.h"

enum {
    MOST_DIMENSIONS = 32,
    TRITON_ADDITIONS = 2, /* pointers to scratch memory, mostly null, after the function's own */
};

/* Without those that are known when it is compiled. */
static struct string_list names_in_definition(const char *source, const char *whole_name)
{
    const char *name = strrchr(whole_name, ':') ? strrchr(whole_name, ':') + 1 : whole_name;
    g_autofree char *start = g_strconcat("def ", name, "(", NULL);
    const char *definition = strstr(source, start);
    struct string_list names = {0};
    if (!definition || strstr(definition + 1, start))
        return names;

    g_autoptr(GRegex) comments = g_regex_new("#.*", G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(comments, definition, -1, 0, "", 0, NULL);
    SCOPED(token_list) tokens = tokenize(text ?: "");
    SCOPED(string_list) parameters = texts_in_brackets(&tokens, 2);
    FOR_EACH (parameter, parameters) {
        if (**parameter && !strstr(*parameter, "constexpr"))
            string_list_add(&names, "%.*s", (int)strcspn(*parameter, " "), *parameter);
    }
    return names;
}

/* ---- Numba */

static void add_part(struct declaration *declaration, const char *array, const char *part,
                     uint64_t dimensions)
{
    for (uint64_t i = 0; i < MAX(dimensions, 1); i++) {
        g_autofree char *name = dimensions ? g_strdup_printf("%s.%s[%d]", array, part, (int)i)
                                           : g_strconcat(array, ".", part, NULL);
        declaration_add(declaration, name, plain_type("long"));
    }
}

/* "Array<float, 2, C, mutable, aligned>" is given as seven arguments, and two more a dimension. */
static void add_array(struct declaration *declaration, const char *name,
                      const struct string_list *traits)
{
    uint64_t dimensions = MIN(g_ascii_strtoull(traits->items[1], NULL, 10), MOST_DIMENSIONS);
    g_autofree char *pointer = g_strconcat(traits->items[0], " *", NULL);
    add_part(declaration, name, "meminfo", 0);
    add_part(declaration, name, "parent", 0);
    add_part(declaration, name, "size", 0);
    add_part(declaration, name, "itemsize", 0);
    declaration_add(declaration, name, plain_type(pointer));
    if (dimensions == 0)
        return;

    add_part(declaration, name, "shape", dimensions);
    add_part(declaration, name, "strides", dimensions);
}

static bool read_numba(const char *symbol, const struct string_list *names,
                       struct declaration *declaration)
{
    g_autofree char *whole = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS);
    SCOPED(token_list) tokens = tokenize(whole && strchr(whole, '(') ? strchr(whole, '(') : "");
    SCOPED(string_list) types = texts_in_brackets(&tokens, 0);
    for (size_t i = 0; types.count == names->count && i < types.count; i++) {
        SCOPED(token_list) words = tokenize(types.items[i]);
        SCOPED(string_list) traits = texts_in_brackets(&words, 1);
        if (token_list_has(&words, 0, "Array") && traits.count >= 2)
            add_array(declaration, names->items[i], &traits);
        else
            declaration_add(declaration, names->items[i], plain_type(types.items[i]));
    }
    return types.count == names->count;
}

/* ---- Triton */

static bool is_null(const struct launch_argument *argument)
{
    static const char zeros[sizeof(uint64_t)];
    const struct value *value = argument->value;
    return value_byte_count(value) == sizeof zeros &&
           memcmp(g_bytes_get_data(value->bytes, NULL), zeros, sizeof zeros) == 0;
}

/* It leaves out a parameter that is 1 or None, and then the names cannot be placed. */
static bool read_triton(const struct launch *launch, const struct string_list *names,
                        struct declaration *declaration)
{
    size_t count = launch->arguments.count;
    while (count > 0 && launch->arguments.count - count < TRITON_ADDITIONS &&
           is_null(&launch->arguments.items[count - 1]))
        count--;

    for (size_t i = 0; count == names->count && i < launch->arguments.count; i++)
        declaration_add(declaration, i < count ? names->items[i] : "", plain_type(""));
    return count == names->count;
}

bool declaration_from_python(const char *source, const char *symbol, const struct launch *launch,
                             struct declaration *declaration)
{
    SCOPED(string_list) names = names_in_definition(source, launch->name);
    if (names.count == 0)
        return false;
    return g_str_has_prefix(symbol, "_Z") ? read_numba(symbol, &names, declaration)
                                          : read_triton(launch, &names, declaration);
}
