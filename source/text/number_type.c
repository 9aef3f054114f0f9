#include "source/text/number_type.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum {
    FEWEST_DIGITS = 6, /* with fewer, %g would write 1000 as 1e+03 */
};

static const struct number_type scalars[] = {
    {"char", 1, 1, false, true},    {"uchar", 1, 1, false, false}, {"short", 2, 1, false, true},
    {"ushort", 2, 1, false, false}, {"int", 4, 1, false, true},    {"uint", 4, 1, false, false},
    {"long", 8, 1, false, true},    {"ulong", 8, 1, false, false}, {"half", 2, 1, true, true},
    {"float", 4, 1, true, true},    {"double", 8, 1, true, true},
};

static const char *const widths[] = {"", "2", "3", "4", "8", "16"};

bool number_type_named(const char *word, struct number_type *found)
{
    for (size_t i = 0; word && i < G_N_ELEMENTS(scalars); i++) {
        if (!g_str_has_prefix(word, scalars[i].name))
            continue;

        const char *suffix = word + strlen(scalars[i].name);
        for (size_t w = 0; w < G_N_ELEMENTS(widths); w++) {
            if (strcmp(suffix, widths[w]) == 0) {
                *found = scalars[i];
                found->width = *suffix ? (int)strtol(suffix, NULL, 10) : 1;
                return true;
            }
        }
    }
    return false;
}

size_t number_type_room(const struct number_type *type)
{
    return type->size * (type->width == 3 ? 4 : type->width);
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

union any_number {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint64_t bits;
    uint16_t half;
    float single;
    double wide;
};

static int64_t signed_value(union any_number as, size_t size)
{
    const int64_t by_size[] = {[1] = as.i8, [2] = as.i16, [4] = as.i32, [8] = as.i64};
    return by_size[size];
}

double number_value(const struct number_type *type, const void *element)
{
    union any_number as = {.bits = 0};
    memcpy(&as, element, type->size);

    if (!type->is_float)
        return type->is_signed ? (double)signed_value(as, type->size) : (double)as.bits;
    if (type->size == sizeof as.wide)
        return as.wide;
    return type->size == sizeof as.single ? as.single : half_value(as.half);
}

char *number_text(const struct number_type *type, const void *element)
{
    if (type->is_float)
        return shortest_text(number_value(type, element), type->size == sizeof(double));

    union any_number as = {.bits = 0};
    memcpy(&as, element, type->size);
    if (type->is_signed)
        return g_strdup_printf("%" PRId64, signed_value(as, type->size));
    return g_strdup_printf("%" PRIu64, as.bits);
}
