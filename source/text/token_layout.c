#include "source/text/token_layout.h"

#include "core/base/definitions.h"
#include <inttypes.h>

enum {
    DEEPEST_STRUCT = 4,
    MOST_MEMBERS = 256,
    LARGEST_STRUCT = 1 << 24,
};

struct layout {
    const struct macro_scope *scope;
    const struct token_list *tokens;
    field_reader *read_field;
    int depth;
    bool is_packed;
    struct source_type type; /* so far */
};

static void layout_clear(struct layout *layout)
{
    source_type_clear(&layout->type);
}

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* What the brackets that open at `open` hold; 0 where that is no size. */
static uint64_t size_in_brackets(const struct layout *layout, size_t open)
{
    const struct token_list *tokens = layout->tokens;
    g_autofree char *text = token_list_join(tokens, open + 1, token_list_match(tokens, open), " ");
    int64_t size = 0;
    return constant_value(layout->scope, text, &size) && size > 0 && size <= LARGEST_STRUCT ? size
                                                                                            : 0;
}

static bool is_attribute(const struct token_list *tokens, size_t index, const char *name)
{
    g_autofree char *long_name = g_strconcat("__", name, "__", NULL);
    return token_list_has(tokens, index, name) || token_list_has(tokens, index, long_name);
}

struct attributes {
    bool is_packed;
    uint64_t alignment; /* 0 where it is asked for and not understood */
};

/* Those among the tokens from `first` up to `end`, outside braces. */
static struct attributes read_attributes(const struct layout *layout, size_t first, size_t end)
{
    const struct token_list *tokens = layout->tokens;
    struct attributes found = {.alignment = 1};
    for (size_t i = first; i < end; i++) {
        if (token_list_has(tokens, i, "{"))
            i = token_list_match(tokens, i);
        else if (token_list_has(tokens, i - 1, "(") || token_list_has(tokens, i - 1, ",")) {
            found.is_packed |= is_attribute(tokens, i, "packed");
            if (is_attribute(tokens, i, "aligned"))
                found.alignment =
                    token_list_has(tokens, i + 1, "(") ? size_in_brackets(layout, i + 1) : 0;
        }
    }
    return found;
}

/* ---- Fields */

static void add_struct(struct layout *layout, const struct source_type *inner, const char *name,
                       uint64_t offset)
{
    FOR_EACH (member, inner->members) {
        *list_add(&layout->type.members) = (struct source_member){
            g_strconcat(name, ".", member->name, NULL), g_strdup(member->number),
            offset + member->offset, member->count};
    }
}

/* `count` is 0 for a field that is no array. */
static bool add_field(struct layout *layout, const struct source_type *field, const char *name,
                      uint64_t count, struct attributes attributes)
{
    struct source_type *type = &layout->type;
    uint64_t added = field->number ? 1 : field->members.count * MAX(count, 1);
    if (added == 0 || type->members.count + added > MOST_MEMBERS || attributes.alignment == 0)
        return false;

    bool is_packed = layout->is_packed || attributes.is_packed;
    uint64_t alignment = MAX(is_packed ? 1 : field->alignment, attributes.alignment);
    uint64_t offset = round_up(type->size, alignment);
    type->size = offset + field->size * MAX(count, 1);
    type->alignment = MAX(type->alignment, alignment);

    if (field->number)
        *list_add(&type->members) =
            (struct source_member){g_strdup(name), g_strdup(field->number), offset, count};
    else if (count == 0)
        add_struct(layout, field, name, offset);
    for (uint64_t i = 0; !field->number && i < count; i++) {
        g_autofree char *element = g_strdup_printf("%s[%" PRIu64 "]", name, i);
        add_struct(layout, field, element, offset + i * field->size);
    }
    return type->size <= LARGEST_STRUCT;
}

/* The index of the first `mark` outside brackets, or `end`. */
static size_t find_mark(const struct token_list *tokens, size_t first, size_t end, const char *mark)
{
    size_t i = first;
    for (; i < end && !token_list_has(tokens, i, mark); i++) {
        if (tokens->items[i].kind == TOKEN_PUNCTUATION && strchr("([{", *tokens->items[i].text))
            i = token_list_match(tokens, i);
    }
    return MIN(i, end);
}

/* The last word before any subscript, attributes aside; or `end`. */
static size_t find_name(const struct token_list *tokens, size_t first, size_t end)
{
    size_t name = end;
    size_t subscript = find_mark(tokens, first, end, "[");
    for (size_t i = skip_attributes_at(tokens, first); i < subscript;
         i = skip_attributes_at(tokens, i + 1))
        name = tokens->items[i].kind == TOKEN_WORD ? i : end;
    return name;
}

/* An array of several dimensions counts as one of all its elements. */
static bool read_declarator(struct layout *layout, const struct source_type *field, size_t name,
                            size_t end, struct attributes attributes)
{
    const struct token_list *tokens = layout->tokens;
    uint64_t count = 0;
    size_t i = name + 1;
    for (; token_list_has(tokens, i, "["); i = token_list_match(tokens, i) + 1) {
        count = MAX(count, 1) * size_in_brackets(layout, i);
        if (count == 0 || count > LARGEST_STRUCT)
            return false;
    }

    g_autofree char *text = token_list_join(tokens, name, name + 1, "");
    return tokens->items[name].kind == TOKEN_WORD && skip_attributes_at(tokens, i) == end &&
           add_field(layout, field, text, count, attributes);
}

/* "TYPE a, b[4]" */
static bool read_declaration(struct layout *layout, size_t first, size_t end)
{
    const struct token_list *tokens = layout->tokens;
    size_t name = find_name(tokens, first, find_mark(tokens, first, end, ","));
    if (name >= find_mark(tokens, first, end, ","))
        return false;

    g_autofree char *written = token_list_join(tokens, first, name, " ");
    SCOPED(source_type) field = layout->read_field(layout->scope, written, layout->depth + 1);
    if (field.is_pointer)
        return false;

    for (size_t start = name, stop; start < end; start = stop + 1) {
        stop = find_mark(tokens, start, end, ",");
        struct attributes attributes = read_attributes(layout, start == name ? first : start, stop);
        if (!read_declarator(layout, &field, start, stop, attributes))
            return false;
    }
    return true;
}

bool layout_from_text(const struct macro_scope *scope, const char *definition, int depth,
                      field_reader *read_field, struct source_type *type)
{
    SCOPED(token_list) tokens = tokenize(definition);
    SCOPED(layout) layout = {scope, &tokens, read_field, .depth = depth};
    struct attributes attributes = read_attributes(&layout, 0, tokens.count);
    layout.is_packed = attributes.is_packed;
    layout.type.alignment = attributes.alignment;
    if (depth > DEEPEST_STRUCT || attributes.alignment == 0 || strchr(definition, '#'))
        return false;

    size_t open = find_mark(&tokens, 0, tokens.count, "{");
    size_t close = token_list_match(&tokens, open);
    for (size_t first = open + 1, end; first < close; first = end + 1) {
        end = find_mark(&tokens, first, close, ";");
        if (!read_declaration(&layout, first, end))
            return false;
    }
    if (layout.type.members.count == 0)
        return false;

    type->members = TAKE(layout.type.members);
    type->alignment = layout.type.alignment;
    type->size = round_up(layout.type.size, type->alignment);
    return true;
}
