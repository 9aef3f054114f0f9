#include "api/cuda/ptx/debug/types.h"

#include <dwarf.h>
#include <inttypes.h>

#include "api/cuda/ptx/debug/names.h"

enum {
    DEEPEST_TYPE = 24,
    LARGEST_GAP = 4096,
};

static char *text_of(struct c_types *types, Dwarf_Die *type, int depth, bool is_pointed_to);

struct c_types c_types_new(GString *definitions)
{
    return (struct c_types){definitions, g_hash_table_new(NULL, NULL),
                            g_array_new(FALSE, FALSE, sizeof(Dwarf_Die))};
}

void c_types_clear(struct c_types *types)
{
    g_hash_table_unref(types->defined);
    g_array_unref(types->pointed_to);
}

bool type_of_entry(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0 && dwarf_tag(type) != DW_TAG_unspecified_type;
}

static uint64_t number_at(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

static char *number_text(Dwarf_Die *type)
{
    static const char *const integers[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    uint64_t size = number_at(type, DW_AT_byte_size);
    uint64_t encoding = number_at(type, DW_AT_encoding);
    bool is_unsigned = encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char;

    if (encoding == DW_ATE_float && (size == sizeof(float) || size == sizeof(double)))
        return g_strdup(size == sizeof(float) ? "float" : "double");
    if (encoding == DW_ATE_boolean && size == 1)
        return g_strdup("_Bool");
    if (size < G_N_ELEMENTS(integers) && integers[size])
        return g_strconcat(is_unsigned ? "unsigned " : "", integers[size], NULL);
    return g_strdup_printf("__typeof__(unsigned char[%" PRIu64 "])", MIN(size, LARGEST_GAP));
}

static char *array_text(struct c_types *types, Dwarf_Die *type, int depth)
{
    Dwarf_Die element;
    g_autofree char *inner =
        text_of(types, type_of_entry(type, &element) ? &element : NULL, depth, false);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "__typeof__(%s", inner);

    Dwarf_Die range;
    for (int more = dwarf_child(type, &range); more == 0; more = dwarf_siblingof(&range, &range)) {
        uint32_t count = dwarf_hasattr(&range, DW_AT_upper_bound)
                             ? number_at(&range, DW_AT_upper_bound) + 1
                             : number_at(&range, DW_AT_count);
        g_string_append_printf(text, "[%" PRIu32 "]", count);
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

/* ---- Structs */

static uint64_t offset_of(Dwarf_Die *member)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count = 0;
    dwarf_getlocation(dwarf_attr(member, DW_AT_data_member_location, &attribute), &operations,
                      &count);
    return count > 0 ? operations->number : 0;
}

/* A bit-field with no name is not shown. */
static void append_gap(GString *members, uint64_t size)
{
    for (uint64_t i = 0; i < MIN(size, LARGEST_GAP); i++)
        g_string_append(members, "unsigned char :8;");
}

/* Gives where it ends. A base class is a member of that class's name. */
static uint64_t append_member(struct c_types *types, Dwarf_Die *member, uint64_t end, int depth,
                              GString *members)
{
    Dwarf_Die type;
    Dwarf_Word size;
    uint64_t offset = offset_of(member);
    if ((dwarf_tag(member) != DW_TAG_member && dwarf_tag(member) != DW_TAG_inheritance) ||
        dwarf_hasattr(member, DW_AT_bit_size) || dwarf_hasattr(member, DW_AT_declaration) ||
        offset < end || !type_of_entry(member, &type) || dwarf_aggregate_size(&type, &size) != 0)
        return end;

    g_autofree char *text = text_of(types, &type, depth, false);
    g_autofree char *name =
        name_encode(dwarf_diename(member) ?: dwarf_diename(&type) ?: "_", dwarf_dieoffset(member));
    append_gap(members, offset - end);
    g_string_append_printf(members, "%s %s;", text, name);
    return offset + size;
}

static char *struct_text(struct c_types *types, Dwarf_Die *type, int depth, bool is_pointed_to)
{
    bool is_union = dwarf_tag(type) == DW_TAG_union_type;
    g_autofree char *name = name_encode(dwarf_diename(type) ?: "_", dwarf_dieoffset(type));
    char *text = g_strconcat(is_union ? "union " : "struct ", name, NULL);
    if (is_pointed_to && !g_hash_table_contains(types->defined, type->addr)) {
        g_string_append_printf(types->definitions, "%s;\n", text);
        g_array_append_val(types->pointed_to, *type);
    }
    if (is_pointed_to || !g_hash_table_add(types->defined, type->addr))
        return text;

    g_autoptr(GString) members = g_string_new(NULL);
    uint64_t end = 0;
    Dwarf_Die member;
    for (int more = dwarf_child(type, &member); more == 0; more = dwarf_siblingof(&member, &member))
        end = append_member(types, &member, is_union ? 0 : end, depth, members);
    if (!is_union && end < number_at(type, DW_AT_byte_size))
        append_gap(members, number_at(type, DW_AT_byte_size) - end);

    g_string_append_printf(types->definitions, "%s {%s} __attribute__((packed));\n", text,
                           members->str);
    return text;
}

/* ---- Any type */

static char *pointer_text(struct c_types *types, Dwarf_Die *type, int depth)
{
    Dwarf_Die target;
    g_autofree char *inner =
        type_of_entry(type, &target) ? text_of(types, &target, depth, true) : g_strdup("void");
    return g_strdup_printf("__typeof__(%s *)", inner);
}

static char *text_of(struct c_types *types, Dwarf_Die *type, int depth, bool is_pointed_to)
{
    if (!type || depth++ > DEEPEST_TYPE)
        return g_strdup("char");

    switch (dwarf_tag(type)) {
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return pointer_text(types, type, depth);
    case DW_TAG_array_type:
        return array_text(types, type, depth);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return struct_text(types, type, depth, is_pointed_to);
    default:
        return number_text(type);
    }
}

char *c_type_text(struct c_types *types, Dwarf_Die *type)
{
    char *text = text_of(types, type, 0, false);
    for (guint i = 0; i < types->pointed_to->len; i++) {
        Dwarf_Die target = g_array_index(types->pointed_to, Dwarf_Die, i);
        g_free(text_of(types, &target, 0, false));
    }
    g_array_set_size(types->pointed_to, 0);
    return text;
}
