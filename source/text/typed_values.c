#include "source/text/typed_values.h"

#include <inttypes.h>

enum {
    SHOWN_ELEMENTS = 8, /* of an array in a struct */
    SHOWN_MEMBERS = 24,
};

/* A compiler's reply, which may be damaged, could hold one that lies outside its struct. */
static bool member_type(const struct source_type *type, const struct source_member *member,
                        struct number_type *number)
{
    return member->name && number_type_named(member->number, number) &&
           member->offset < type->size &&
           MAX(member->count, 1) <= (type->size - member->offset) / number_type_room(number);
}

bool type_has_values(const struct source_type *type)
{
    struct number_type number;
    return type_number(type, &number) ? type->size == number_type_room(&number)
                                      : type->members.count > 0 && type->size > 0;
}

/* `within` counts from the start of a number or a vector. */
static bool find_component(struct number_type number, uint64_t within, struct scalar *scalar)
{
    unsigned index = within / number.size;
    size_t length = strlen(scalar->name);
    if (number.width > 4)
        g_snprintf(scalar->name + length, sizeof scalar->name - length, ".s%x", index);
    else if (number.width > 1)
        g_snprintf(scalar->name + length, sizeof scalar->name - length, ".%c", "xyzw"[index]);

    scalar->offset -= within % number.size;
    scalar->type = number;
    scalar->type.width = 1;
    return index < (unsigned)number.width;
}

bool type_scalar_at(const struct source_type *type, uint64_t offset, struct scalar *scalar)
{
    if (!type_has_values(type))
        return false;

    *scalar = (struct scalar){.offset = offset, .element = offset / type->size};
    struct number_type number;
    if (type_number(type, &number))
        return find_component(number, offset % type->size, scalar);

    FOR_EACH (member, type->members) {
        uint64_t within = offset % type->size - member->offset;
        if (!member_type(type, member, &number) ||
            within / number_type_room(&number) >= MAX(member->count, 1))
            continue;

        if (member->count)
            g_snprintf(scalar->name, sizeof scalar->name, ".%s[%" PRIu64 "]", member->name,
                       within / number_type_room(&number));
        else
            g_snprintf(scalar->name, sizeof scalar->name, ".%s", member->name);
        return find_component(number, within % number_type_room(&number), scalar);
    }
    return false;
}

/* ---- As text */

char *number_literal(const struct number_type *type, const void *data)
{
    g_autofree char *digits = number_text(type, data);
    if (!type->is_float || g_str_has_suffix(digits, "inf"))
        return g_steal_pointer(&digits);
    if (g_str_has_suffix(digits, "nan"))
        return g_strdup("NaN");

    return g_strconcat(digits, strpbrk(digits, ".e") ? "" : ".0",
                       type->size == sizeof(float) ? "f" : "", NULL);
}

static void append_vector(GString *text, const struct number_type *type, const char *data)
{
    g_string_append(text, type->width > 1 ? "(" : "");
    for (int i = 0; i < type->width; i++) {
        g_autofree char *literal = number_literal(type, data + i * type->size);
        g_string_append_printf(text, "%s%s", i ? ", " : "", literal);
    }
    g_string_append(text, type->width > 1 ? ")" : "");
}

static void append_member(GString *text, const struct source_member *member,
                          const struct number_type *number, const char *data)
{
    g_string_append_printf(text, "%s = %s", member->name, member->count ? "{" : "");
    for (uint64_t i = 0; i < CLAMP(member->count, 1, SHOWN_ELEMENTS); i++) {
        g_string_append(text, i ? ", " : "");
        append_vector(text, number, data + member->offset + i * number_type_room(number));
    }
    g_string_append(text, member->count > SHOWN_ELEMENTS ? ", ...}" : member->count ? "}" : "");
}

char *value_in_type(const struct source_type *type, const void *data)
{
    GString *text = g_string_new(NULL);
    struct number_type number;
    if (type_number(type, &number)) {
        append_vector(text, &number, data);
        return g_string_free(text, FALSE);
    }

    g_string_append_c(text, '{');
    for (size_t i = 0; i < MIN(type->members.count, SHOWN_MEMBERS); i++) {
        g_string_append(text, i ? ", " : "");
        if (member_type(type, &type->members.items[i], &number))
            append_member(text, &type->members.items[i], &number, data);
    }
    return g_string_free(
        g_string_append(text, type->members.count > SHOWN_MEMBERS ? ", ...}" : "}"), FALSE);
}
