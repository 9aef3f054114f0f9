#include "api/opencl/rules/value_checks.h"

#define PRINT_START "printf(\"\\n%s %%lu %%lu %%lu "
#define PRINT_IDS "(ulong)get_global_id(0), (ulong)get_global_id(1), (ulong)get_global_id(2)"

const char loop_macros[] =
    "#define crashtool_id(d) (ulong)(get_global_id(d) - get_global_offset(d))\n"
    "#define crashtool_item (crashtool_id(0) + get_global_size(0) * "
    "(crashtool_id(1) + get_global_size(1) * crashtool_id(2)))\n"
    "#define crashtool_store(address) (*(volatile __global char *)(address) = 0)\n"
    "#define crashtool_bits4(number) as_uint(number)\n"
    "#define crashtool_bits8(number) as_ulong(number)\n"
    "#define crashtool_print(label, number, bits) "
    "printf(\"\\n\" label \" %lu %lu %lu %d %lu\\n\", " PRINT_IDS ", number, (ulong)(bits))\n";

static void define_index_check(GString *text, const struct value_check *check)
{
    g_string_append_printf(text,
                           "long %s(long v) { if ((ulong)v >= %u) { " PRINT_START
                           "%%ld\\n\", " PRINT_IDS ", v); %s } return v; } ",
                           check->name, check->bounds.length, check->label,
                           check->replaces ? "v = 0;" : "");
}

static void define_conversion_check(GString *text, const struct value_check *check)
{
    const struct conversion *to = &check->conversion;
    const char *scalar = to->float_size == sizeof(float) ? "float" : "double";
    g_autofree char *type =
        to->width > 1 ? g_strdup_printf("%s%d", scalar, to->width) : g_strdup(scalar);
    int bits = to->integer_size * CHAR_BIT - to->is_signed;
    g_autofree char *lowest = to->is_signed ? g_strdup_printf(">= -0x1p%df", bits) : NULL;

    /* The bits tell a NaN even where the build's options let the compiler assume that none is. */
    const char *is_special = to->float_size == sizeof(float) ? "(as_uint(x) >> 23 & 255) == 255"
                                                             : "(as_ulong(x) >> 52 & 2047) == 2047";

    g_string_append_printf(text, "%s %s(%s v) { ", type, check->name, type);
    for (int i = 0; i < to->width; i++) {
        g_autofree char *part = to->width > 1 ? g_strdup_printf("v.s%x", i) : g_strdup("v");
        g_string_append_printf(text,
                               "{ %s x = %s; if (%s || !(x %s && x < 0x1p%df)) { " PRINT_START
                               "%%u\\n\", " PRINT_IDS ", as_uint((float)x)); %s = %s; } } ",
                               scalar, part, is_special, lowest ?: "> -1", bits, check->label, part,
                               check->replaces ? "0" : "x");
    }
    g_string_append(text, "return v; } ");
}

void define_value_check(GString *text, const struct value_check *check)
{
    if (check->conversion.float_size)
        define_conversion_check(text, check);
    else
        define_index_check(text, check);
}
