#include "api/cuda/parameters/types.h"

#include <inttypes.h>

#include "source/text/constants.h"
#include "source/text/token_types.h"

enum {
    DEEPEST_TYPE = 8,
    MOST_FIELDS = 256,
    MOST_TYPES = 2048, /* that one layout looks at */
    LONGEST_TYPE = 4096,
};

static const char built_in_types[] =
    "typedef uchar bool; typedef half __half; typedef ulong size_t; typedef long ptrdiff_t;"
    "typedef long ssize_t; typedef char int8_t; typedef uchar uint8_t; typedef short int16_t;"
    "typedef ushort uint16_t; typedef int int32_t; typedef uint uint32_t; typedef long int64_t;"
    "typedef ulong uint64_t; typedef long intptr_t; typedef ulong uintptr_t; typedef uint3 dim3;"
    "typedef ulong cudaTextureObject_t; typedef ulong cudaSurfaceObject_t;"
    "typedef float2 cuFloatComplex; typedef float2 cuComplex; typedef double2 cuDoubleComplex;";

/* ---- Words */

static int nesting_of(const struct token *token)
{
    if (token->kind != TOKEN_PUNCTUATION)
        return 0;
    if (token_is(token, ">>"))
        return -2;
    return token->length == 1
               ? (strchr("([{<", *token->text) != NULL) - (strchr(")]}>", *token->text) != NULL)
               : 0;
}

struct string_list texts_in_brackets(const struct token_list *tokens, size_t open)
{
    struct string_list texts = {0};
    int depth = 1;
    for (size_t first = open + 1, i = first; i < tokens->count && depth > 0; i++) {
        depth += nesting_of(&tokens->items[i]);
        if (depth > 1 || (depth == 1 && !token_list_has(tokens, i, ",")) || i == open + 1)
            continue;

        g_autofree char *text = token_list_join(tokens, first, i, " ");
        string_list_add(&texts, "%s%s", text, token_list_has(tokens, i, ">>") ? " >" : "");
        first = i + 1;
    }
    return texts;
}

static size_t find_token(const struct token_list *tokens, const char *text)
{
    int depth = 0;
    size_t i = 0;
    for (; i < tokens->count && !(depth == 0 && token_list_has(tokens, i, text)); i++)
        depth += nesting_of(&tokens->items[i]);
    return i;
}

struct declarator declarator_from(const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    size_t end = MIN(find_token(&tokens, "="), find_token(&tokens, "{"));
    size_t open = MIN(find_token(&tokens, "["), end);
    bool has_name = open > 1 && tokens.items[open - 1].kind == TOKEN_WORD;

    GString *length = open < end ? g_string_new("1") : NULL;
    for (size_t i = open; i < end; i = token_list_match(&tokens, i) + 1) {
        g_autofree char *side = token_list_join(&tokens, i + 1, token_list_match(&tokens, i), " ");
        g_string_append_printf(length, " * (%s)", side);
    }
    return (struct declarator){
        token_list_join(&tokens, 0, open - has_name, " "),
        token_list_join(&tokens, open - has_name, open, ""),
        length ? g_string_free(length, FALSE) : NULL,
    };
}

void declarator_clear(struct declarator *declarator)
{
    g_free(declarator->type);
    g_free(declarator->name);
    g_free(declarator->length);
}

/* The parameters of the template that the declaration at `at` belongs to. */
static struct string_list template_parameters(const struct token_list *tokens, size_t at)
{
    while (at-- > 0 && !token_list_has(tokens, at, ";") && !token_list_has(tokens, at, "}")) {
        if (token_list_has(tokens, at, "template"))
            return texts_in_brackets(tokens, at + 1);
    }
    return (struct string_list){0};
}

char *with_template_arguments(const char *text, const struct token_list *tokens, size_t at,
                              const char *use)
{
    SCOPED(token_list) use_tokens = tokenize(use);
    SCOPED(string_list) arguments = texts_in_brackets(&use_tokens, find_token(&use_tokens, "<"));
    SCOPED(string_list) parameters = template_parameters(tokens, at);
    g_autoptr(GHashTable) meanings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < MIN(parameters.count, arguments.count); i++) {
        SCOPED(declarator) parameter = declarator_from(parameters.items[i]);
        g_hash_table_insert(meanings, g_strdup(parameter.name), arguments.items[i]);
    }

    SCOPED(token_list) words = tokenize(text);
    GString *result = g_string_new(NULL);
    for (size_t i = 0; i < words.count && result->len < LONGEST_TYPE; i++) {
        g_autofree char *word = token_list_join(&words, i, i + 1, "");
        const char *meaning = g_hash_table_lookup(meanings, word);
        g_string_append_printf(result, "%s%s", i ? " " : "", meaning ?: word);
    }
    return g_string_free(result, FALSE);
}

/* ---- Scopes */

static void add_alias(GHashTable *aliases, const struct token_list *tokens, size_t name,
                      size_t first, size_t end)
{
    g_autofree char *key = token_list_join(tokens, name, name + 1, "");
    if (!g_hash_table_contains(aliases, key))
        g_hash_table_insert(aliases, g_steal_pointer(&key),
                            token_list_join(tokens, first, end, " "));
}

/* `using NAME = TYPE;`, `const int NAME = 4;`, and typedefs of templates. */
static void add_cpp_aliases(GHashTable *aliases, const struct token_list *tokens)
{
    for (size_t i = 0, first = 0; i < tokens->count; i++) {
        bool ends = token_list_has(tokens, i, ";");
        bool is_constant =
            token_list_has(tokens, first, "const") || token_list_has(tokens, first, "constexpr");
        if (ends && token_list_has(tokens, first, "using") &&
            token_list_has(tokens, first + 2, "="))
            add_alias(aliases, tokens, first + 1, first + 3, i);
        else if (ends && token_list_has(tokens, first, "typedef") && i > first + 2)
            add_alias(aliases, tokens, i - 1, first + 1, i - 1);
        else if (ends && is_constant && i == first + 5 && tokens->items[i - 1].kind == TOKEN_NUMBER)
            add_alias(aliases, tokens, first + 2, i - 1, i);

        if (ends || tokens->items[i].in_directive || token_list_has(tokens, i, "{") ||
            token_list_has(tokens, i, "}"))
            first = i + 1;
    }
}

struct type_scope type_scope_new(const struct token_list *tokens, const char *options)
{
    SCOPED(token_list) built_in = tokenize(built_in_types);
    struct type_scope scope = {tokens, type_aliases(tokens, options)};
    add_cpp_aliases(scope.aliases, tokens);
    add_cpp_aliases(scope.aliases, &built_in);
    return scope;
}

void type_scope_clear(struct type_scope *scope)
{
    g_hash_table_unref(scope->aliases);
}

/* A vector of three has no padding here, and no number is aligned to more than 16 bytes. */
static struct source_type read_plain(const struct type_scope *scope, const char *written)
{
    struct source_type type = type_from_text(api_sources[API_CUDA], scope->aliases, written);
    struct number_type number;
    if (type_number(&type, &number)) {
        type.size = number.size * number.width;
        type.alignment = number.width == 3 ? number.size : MIN(type.size, 2 * sizeof(double));
    }
    return type;
}

struct source_type plain_type(const char *written)
{
    SCOPED(type_scope) scope = type_scope_new(&(struct token_list){0}, NULL);
    return read_plain(&scope, written);
}

/* ---- Layouts */

struct walk {
    const struct type_scope *scope;
    int depth;
    int *budget;
};

static bool lay_out(struct walk walk, const char *written, struct type_layout *layout);

void type_layout_clear(struct type_layout *layout)
{
    field_list_clear(&layout->fields);
    *layout = (struct type_layout){0};
}

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
    return alignment ? (size + alignment - 1) / alignment * alignment : size;
}

static void add_part(struct type_layout *whole, const struct type_layout *part, const char *name)
{
    uint64_t offset = round_up(whole->size, part->alignment);
    FOR_EACH (field, part->fields) {
        const char *inner = field->parameter.name;
        *list_add(&whole->fields) = (struct argument_field){
            .offset = offset + field->offset,
            .size = field->size,
            .parameter = {g_strconcat(name, *name && *inner ? "." : "", inner, NULL),
                          source_type_copy(&field->parameter.type)},
        };
    }
    whole->size = offset + part->size;
    whole->alignment = MAX(whole->alignment, part->alignment);
}

static bool add_member(struct walk walk, const struct declarator *member, struct type_layout *whole)
{
    struct macro_scope macros = {api_sources[API_CUDA], walk.scope->aliases, false};
    int64_t count = 1;
    SCOPED(type_layout) part = {0};
    if (!lay_out(walk, member->type, &part) ||
        (member->length && !constant_value(&macros, member->length, &count)) || count < 1 ||
        count > MOST_FIELDS || whole->fields.count + count * part.fields.count > MOST_FIELDS)
        return false;

    for (int64_t i = 0; i < count; i++) {
        g_autofree char *element = g_strdup_printf("%s[%" PRId64 "]", member->name, i);
        add_part(whole, &part, member->length ? element : member->name);
    }
    return true;
}

/* "float *a, b[4]": the later ones have the first's type, less its stars. */
static bool add_members(struct walk walk, const char *text, struct type_layout *whole)
{
    g_autofree char *bracketed = g_strconcat("(", text, ")", NULL);
    SCOPED(token_list) tokens = tokenize(bracketed);
    SCOPED(string_list) texts = texts_in_brackets(&tokens, 0);
    g_autofree char *base = NULL;
    FOR_EACH (each, texts) {
        g_autofree char *declared = g_strconcat(base ?: "", " ", *each, NULL);
        SCOPED(declarator) member = declarator_from(declared);
        if (!*member.name || !add_member(walk, &member, whole))
            return false;
        base = base ?: g_strndup(member.type, strcspn(member.type, "*"));
    }
    return true;
}

/* The index after the member that starts at `first`. Functions and names of types hold no data. */
static size_t end_of_member(const struct token_list *tokens, size_t first, bool *is_data)
{
    static const char *const idle[] = {"static",    "typedef", "using",  "friend",
                                       "template",  "enum",    "public", "private",
                                       "protected", ";",       NULL};
    g_autofree char *word = token_list_join(tokens, first, first + 1, "");
    *is_data = !g_strv_contains(idle, word);
    if (strcmp(word, ";") == 0 || token_list_has(tokens, first + 1, ":"))
        return first + 1 + (*word != ';');

    bool is_function = false;
    size_t i = first;
    for (; i < tokens->count && !token_list_has(tokens, i, ";"); i++) {
        bool is_body = token_list_has(tokens, i, "{");
        is_function |= token_list_has(tokens, i, "(");
        *is_data &= !is_function;
        if (is_body || token_list_has(tokens, i, "("))
            i = token_list_match(tokens, i);
        if (is_body && is_function)
            break;
    }
    return i + 1;
}

/* For the struct whose definition starts at `start`, and whose body opens at `open`. */
static bool lay_out_struct(struct walk walk, const struct token_list *tokens, size_t start,
                           size_t open, const char *use, struct type_layout *layout)
{
    size_t close = token_list_match(tokens, open);
    for (size_t first = open + 1, end; first < close; first = end) {
        bool is_data = false;
        end = MIN(end_of_member(tokens, first, &is_data), close);
        g_autofree char *text = is_data ? token_list_join(tokens, first, end - 1, " ") : NULL;
        g_autofree char *own = text ? with_template_arguments(text, tokens, start, use) : NULL;
        if (own && !add_members(walk, own, layout))
            return false;
    }
    layout->size = round_up(layout->size, layout->alignment);
    return layout->size > 0;
}

/* The last word before a template's arguments, qualifiers aside. */
static char *name_of_type(const struct token_list *words)
{
    size_t end = find_token(words, "<");
    while (end > 0 &&
           (token_list_has(words, end - 1, "const") || token_list_has(words, end - 1, "&")))
        end--;
    return token_list_join(words, end - (end > 0), end, "");
}

static bool lay_out_named(struct walk walk, const char *written, struct type_layout *layout)
{
    SCOPED(token_list) words = tokenize(written);
    size_t open = find_token(&words, "{");
    if (open < words.count)
        return lay_out_struct(walk, &words, 0, open, "", layout);

    g_autofree char *name = name_of_type(&words);
    const struct token_list *tokens = walk.scope->tokens;
    for (size_t i = 1; i < tokens->count; i++) {
        if (token_list_has(tokens, i, name) && token_list_has(tokens, i + 1, "{") &&
            (token_list_has(tokens, i - 1, "struct") || token_list_has(tokens, i - 1, "class")))
            return lay_out_struct(walk, tokens, i, i + 1, written, layout);
    }

    const char *meaning = g_hash_table_lookup(walk.scope->aliases, name);
    return meaning && lay_out(walk, meaning, layout);
}

static void describe_pointee(struct walk walk, const char *written, struct source_type *type)
{
    g_autofree char *pointee = g_strndup(written, strrchr(written, '*') - written);
    SCOPED(type_layout) layout = {0};
    if (type->size || !lay_out(walk, pointee, &layout))
        return;

    type->kind = TYPE_RECORD;
    type->size = layout.size;
    FOR_EACH (field, layout.fields) {
        const struct source_type *own = &field->parameter.type;
        if (*field->parameter.name)
            *list_add(&type->members) = (struct source_member){
                g_strdup(field->parameter.name), g_strdup(own->is_pointer ? "ulong" : own->number),
                field->offset, 0};
    }
}

static bool lay_out(struct walk walk, const char *written, struct type_layout *layout)
{
    if (walk.depth++ > DEEPEST_TYPE || --*walk.budget < 0)
        return false;

    SCOPED(token_list) words = tokenize(written);
    bool is_pointer = find_token(&words, "*") < words.count;
    bool is_plain = !strpbrk(written, "<{");
    SCOPED(source_type) type = read_plain(walk.scope, is_plain ? written : "void *");
    if (!is_pointer && !(is_plain && (type.is_pointer || type.kind == TYPE_NUMBER)))
        return lay_out_named(walk, written, layout);

    if (is_pointer)
        describe_pointee(walk, written, &type);
    layout->size = type.is_pointer ? sizeof(uint64_t) : type.size;
    layout->alignment = type.is_pointer ? sizeof(uint64_t) : type.alignment;
    *list_add(&layout->fields) =
        (struct argument_field){.size = layout->size, .parameter = {g_strdup(""), TAKE(type)}};
    return true;
}

bool type_lay_out(const struct type_scope *scope, const char *written, struct type_layout *layout)
{
    if (lay_out((struct walk){scope, 0, &(int){MOST_TYPES}}, written, layout))
        return true;

    type_layout_clear(layout);
    return false;
}
