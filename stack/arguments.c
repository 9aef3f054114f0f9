#include "stack/arguments.h"

#include <dwarf.h>
#include <inttypes.h>

#define NOT_SHOWN "..."
#define OPTIMIZED_OUT "<optimized out>"

static uint64_t number_attribute(Dwarf_Die *entry, int name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) == 0 ? number
                                                                                        : 0;
}

static bool is_pointer(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

/* 0 for a type that is not shown. */
static size_t scalar_size(Dwarf_Die *type)
{
    if (is_pointer(type))
        return sizeof(void *);
    if (dwarf_tag(type) != DW_TAG_base_type && dwarf_tag(type) != DW_TAG_enumeration_type)
        return 0;

    uint64_t size = number_attribute(type, DW_AT_byte_size);
    return size <= sizeof(uint64_t) ? size : 0;
}

static char *float_text(uint64_t bits, size_t size)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } value = {bits};

    if (size < sizeof(float))
        return g_strdup(NOT_SHOWN);
    return g_strdup_printf("%g", size == sizeof(float) ? value.narrow : value.wide);
}

static char *enumerator_text(Dwarf_Die *type, int64_t value)
{
    Dwarf_Die item;
    for (int end = dwarf_child(type, &item); !end; end = dwarf_siblingof(&item, &item)) {
        if ((int64_t)number_attribute(&item, DW_AT_const_value) == value && dwarf_diename(&item))
            return g_strdup(dwarf_diename(&item));
    }
    return g_strdup_printf("%" PRId64, value);
}

static char *scalar_text(Dwarf_Die *type, uint64_t bits, size_t size)
{
    unsigned unused_bits = (sizeof bits - size) * CHAR_BIT;
    uint64_t without_sign = bits << unused_bits >> unused_bits;
    int64_t with_sign = (int64_t)(bits << unused_bits) >> unused_bits;

    if (is_pointer(type))
        return g_strdup_printf("0x%" PRIx64, bits);
    if (dwarf_tag(type) == DW_TAG_enumeration_type)
        return enumerator_text(type, with_sign);

    switch (number_attribute(type, DW_AT_encoding)) {
    case DW_ATE_boolean:
        return g_strdup(without_sign ? "true" : "false");
    case DW_ATE_float:
        return float_text(bits, size);
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return g_strdup_printf("%" PRId64, with_sign);
    default:
        return g_strdup_printf("%" PRIu64, without_sign);
    }
}

static char *argument_text(Dwarf_Die *parameter, const struct frame_state *state)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    bool has_type =
        dwarf_formref_die(dwarf_attr_integrate(parameter, DW_AT_type, &attribute), &type) &&
        dwarf_peel_type(&type, &type) == 0;
    size_t size = has_type ? scalar_size(&type) : 0;
    if (size == 0)
        return g_strdup(NOT_SHOWN);

    uint64_t bits;
    if (!variable_read(state, parameter, size, &bits))
        return g_strdup(OPTIMIZED_OUT);
    return scalar_text(&type, bits, size);
}

/* An inlined copy lists its parameters in any order; their declarations have the source's. */
static Dwarf_Off declared_at(Dwarf_Die *parameter)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    bool is_copy =
        dwarf_formref_die(dwarf_attr(parameter, DW_AT_abstract_origin, &attribute), &origin);
    return dwarf_dieoffset(is_copy ? &origin : parameter);
}

static int compare_declarations(const void *a, const void *b)
{
    Dwarf_Off first = declared_at((Dwarf_Die *)a);
    Dwarf_Off second = declared_at((Dwarf_Die *)b);
    return (first > second) - (first < second);
}

void frame_add_arguments(struct frame *frame, Dwarf_Die *function, const struct frame_state *state)
{
    g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die child;
    for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_formal_parameter && dwarf_diename(&child))
            g_array_append_val(parameters, child);
    }
    g_array_sort(parameters, compare_declarations);

    for (guint i = 0; i < parameters->len; i++) {
        Dwarf_Die *parameter = &g_array_index(parameters, Dwarf_Die, i);
        *list_add(&frame->arguments) =
            (struct pair){g_strdup(dwarf_diename(parameter)), argument_text(parameter, state)};
    }
}
