#include "compare/tolerance.h"

#include <float.h>
#include <math.h>

enum {
    /* For the operators: fused or not, with division's 2.5 ulps, over a sum of some length. */
    OPERATOR_ULPS = 64,
    HALF_ULPS = 4,
    ORDER_FACTOR = 16, /* on the square root of the number of terms, for a sum in any order */
    MOST_SAMPLES = 255,
};

static const double half_epsilon = 0x1p-10;
static const double half_least = 0x1p-14;

static double default_relative(const struct number_type *type, const struct rounding *rounding)
{
    double terms = (double)rounding->work_items;
    double ulps = (OPERATOR_ULPS + rounding->latitude.ulps) * sqrt((double)rounding->launches);
    if (rounding->latitude.depends_on_order)
        ulps += MIN(terms, ORDER_FACTOR * sqrt(terms));

    if (type->size == sizeof(double))
        return ulps * DBL_EPSILON;
    double relative = ulps * FLT_EPSILON + rounding->latitude.absolute;
    return type->size == sizeof(float) ? relative : relative + HALF_ULPS * half_epsilon;
}

static int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

/* A sum that nearly cancels errs by as much as its neighbours, which do not. */
static double typical_size(const struct argument_numbers *numbers, const struct column *column,
                           const char *results)
{
    double samples[MOST_SAMPLES];
    size_t count = 0;
    uint64_t elements = numbers->size / numbers->stride;
    for (uint64_t i = 0; i < elements && count < MOST_SAMPLES; i += elements / MOST_SAMPLES + 1) {
        double size =
            fabs(number_value(&column->type, results + i * numbers->stride + column->offset));
        if (isfinite(size))
            samples[count++] = size;
    }

    qsort(samples, count, sizeof *samples, compare_doubles);
    return count ? samples[(count - 1) / 2] : 0;
}

/* A device may flush what lies below the normal numbers to zero, but not for doubles. */
static double least_kept(const struct number_type *type)
{
    if (type->size == sizeof(double))
        return 0;
    return type->size == sizeof(float) ? FLT_MIN : half_least;
}

bool tolerances_set(struct argument_numbers *numbers, const struct compare_request *request,
                    const struct rounding *rounding, GBytes *results)
{
    bool allows_rounding = request->relative != 0;
    FOR_EACH (column, numbers->columns) {
        struct tolerance *tolerance = &column->tolerance;
        *tolerance = (struct tolerance){.absolute = numbers->is_normalized && allows_rounding};
        if (column->type.is_float) {
            double usual = default_relative(&column->type, rounding);
            double size = typical_size(numbers, column, g_bytes_get_data(results, NULL));
            tolerance->relative = request->relative < 0 ? usual : request->relative;
            tolerance->absolute = tolerance->relative * size;
            tolerance->absolute += tolerance->relative > 0 ? least_kept(&column->type) : 0;
            allows_rounding &= tolerance->relative >= usual;
        }
        if (request->absolute >= 0)
            tolerance->absolute = request->absolute;
    }
    return allows_rounding;
}

void index_list_clear(struct index_list *indices)
{
    g_free(TAKE(*indices).items);
}

/* Most large arguments are rows of floats, nearly all of which this settles at once. */
static uint64_t skip_close_floats(const struct argument_numbers *numbers, const float *first,
                                  const float *second, uint64_t n)
{
    const struct column *column = numbers->columns.items;
    if (numbers->stride != sizeof(float) || column->type.size != sizeof(float) ||
        !column->type.is_float)
        return n;

    struct tolerance tolerance = column->tolerance;
    uint64_t last = numbers->size / sizeof(float) - 1;
    while (n < last &&
           fabs((double)first[n] - second[n]) <=
               tolerance.absolute + tolerance.relative * MIN(fabsf(first[n]), fabsf(second[n])))
        n++;
    return n;
}

struct index_list numbers_beyond_tolerance(const struct argument_numbers *numbers, GBytes *first,
                                           GBytes *second)
{
    struct index_list beyond = {0};
    const char *a = g_bytes_get_data(first, NULL);
    const char *b = g_bytes_get_data(second, NULL);
    uint64_t count = g_bytes_equal(first, second) ? 0 : numbers_count(numbers);
    for (uint64_t n = 0; n < count; n++) {
        n = skip_close_floats(numbers, (const float *)a, (const float *)b, n);
        const struct column *column = column_of(numbers, n);
        uint64_t at = offset_of(numbers, n);
        if (!numbers_agree(&column->type, a + at, b + at, column->tolerance))
            *list_add(&beyond) = n;
    }
    return beyond;
}

/* The one that arithmetic gives, with either sign. Small negative integers are other NaNs. */
static bool is_usual_nan(const struct number_type *type, const void *number)
{
    double size = fabs(number_value(type, number));
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    return isnan(size) && bits << (sizeof bits * CHAR_BIT - (DBL_MANT_DIG - 2)) == 0;
}

/* Integers and pixels that are read as floats mostly come out tiny or huge. */
static bool are_ordinary_where_unequal(const struct argument_numbers *numbers, GBytes *first,
                                       GBytes *second)
{
    static const double largest = 0x1p60;
    const struct number_type *type = &numbers->columns.items->type;
    const char *a = g_bytes_get_data(first, NULL);
    const char *b = g_bytes_get_data(second, NULL);
    for (uint64_t at = 0; at < numbers->size; at += type->size) {
        double size = MAX(fabs(number_value(type, a + at)), fabs(number_value(type, b + at)));
        bool is_ordinary = (size <= largest && size >= 1 / largest) || is_usual_nan(type, a + at) ||
                           is_usual_nan(type, b + at);
        if (memcmp(a + at, b + at, type->size) != 0 && !is_ordinary)
            return false;
    }
    return true;
}

static bool agree_as(const char *name, const struct compare_request *request,
                     const struct rounding *rounding, GBytes *first, GBytes *second)
{
    struct column column = {0};
    number_type_named(name, &column.type);
    struct argument_numbers numbers = {
        .size = g_bytes_get_size(first), .stride = column.type.size, .columns = {&column, 1}};
    if (numbers.size % numbers.stride != 0 || !are_ordinary_where_unequal(&numbers, first, second))
        return false;

    tolerances_set(&numbers, request, rounding, first);
    SCOPED(index_list) beyond = numbers_beyond_tolerance(&numbers, first, second);
    return beyond.count == 0;
}

bool agree_as_floats(const struct compare_request *request, const struct rounding *rounding,
                     GBytes *first, GBytes *second)
{
    return agree_as("float", request, rounding, first, second) ||
           agree_as("double", request, rounding, first, second);
}
