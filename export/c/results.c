#include "export/c/results.h"

#include <inttypes.h>

#include "export/c/data.h"

static const char half_function[] =
    "\nstatic double from_half(unsigned bits)\n"
    "{\n"
    "    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;\n"
    "    double size = exponent ? (1024.0 + fraction) * (1u << (exponent - 1)) : fraction;\n"
    "    if (exponent == 31)\n"
    "        size = strtod(fraction ? \"nan\" : \"inf\", NULL);\n"
    "    return (bits >> 15 ? -size : size) / (1 << 24);\n"
    "}\n";

/* How the program holds and prints one of the numbers. */
struct form {
    const char *type;
    const char *format;
    const char *load; /* a function, or "" */
};

static struct form form_of(const struct number_type *type)
{
    if (!type->is_float)
        return type->is_signed ? (struct form){"long long", "%lld", ""}
                               : (struct form){"unsigned long long", "%llu", ""};
    if (type->size == sizeof(double))
        return (struct form){"double", "%.17g", ""};
    return (struct form){"double", "%.9g", type->size == sizeof(float) ? "" : "from_half"};
}

static void define_order(GString *code, const char *stored, struct form form, bool is_float)
{
    g_string_append_printf(code,
                           "\n/* The kernel may leave these numbers in any order. */\n"
                           "static int by_size(const void *first, const void *second)\n"
                           "{\n"
                           "    %s a = %s(*(const %s *)first), b = %s(*(const %s *)second);\n"
                           "    return %s;\n"
                           "}\n",
                           form.type, form.load, stored, form.load, stored,
                           is_float ? "a > b || a != a ? 1 : -(a < b || b != b)"
                                    : "(a > b) - (a < b)");
}

static const char *condition_for(struct listing *listing, const struct expectation *expectation)
{
    const struct tolerance *tolerance = &expectation->tolerance;
    const char *absolute = results_bound(listing, tolerance->absolute);
    if (!expectation->type.is_float)
        return tolerance->absolute > 0
                   ? listing_format(listing,
                                    "        int is_right = (a > b ? a - b : b - a) <= %s;\n",
                                    absolute)
                   : "        int is_right = a == b;\n";

    return listing_format(listing,
                          "        double gap = a > b ? a - b : b - a, size = (gap + (a < -b ? -a "
                          "- b : a + b)) / 2;\n"
                          "        int is_close = gap - gap == 0 && gap <= %s + %s * size;\n"
                          "        int is_right = a == b || is_close || (a != a && b != b);\n",
                          absolute, results_bound(listing, tolerance->relative));
}

/* The numbers that count are moved together first, where they must be sorted. */
static void append_sorting(GString *code, const char *stored, const struct expectation *expectation)
{
    g_string_append_printf(code,
                           "    %s *sorted = (%s *)malloc(2 * count * sizeof *sorted);\n"
                           "    for (long n = 0; n < count; n++) {\n"
                           "        sorted[n] = expected[%" PRIu64 " + n * %" PRIu64 "];\n"
                           "        sorted[count + n] = got[%" PRIu64 " + n * %" PRIu64 "];\n"
                           "    }\n"
                           "    qsort(sorted, count, sizeof *sorted, by_size);\n"
                           "    qsort(sorted + count, count, sizeof *sorted, by_size);\n"
                           "    expected = sorted, got = sorted + count;\n",
                           stored, stored, expectation->first, expectation->step,
                           expectation->first, expectation->step);
}

static void define_check(struct listing *listing, const struct results_check *check)
{
    const struct expectation *expectation = &check->expectation;
    const char *stored = c_number_type(listing, &expectation->type);
    struct form form = form_of(&expectation->type);
    GString *code = listing->constants;
    if (*form.load)
        g_string_append(code, half_function);
    if (expectation->is_unordered)
        define_order(code, stored, form, expectation->type.is_float);

    g_string_append_printf(code,
                           "\nstatic void compare(const %s *expected, const %s *got)\n"
                           "{\n"
                           "    long count = %" PRIu64 ", wrong = 0;\n",
                           stored, stored, expectation->count);
    if (expectation->is_unordered)
        append_sorting(code, stored, expectation);

    g_autofree char *spaced =
        counter_text((int64_t)expectation->first, (int64_t)expectation->step, "n");
    g_autofree char *element =
        counter_text((int64_t)(expectation->first / expectation->per_element), 1, "n");
    const char *index = expectation->is_unordered ? "n" : spaced;
    const char *open = *form.load ? "(" : "";
    const char *close = *form.load ? ")" : "";
    g_string_append_printf(code,
                           "    for (long n = 0; n < count; n++) {\n"
                           "        %s a = %s%sexpected[%s]%s, b = %s%sgot[%s]%s;\n"
                           "%s"
                           "        if (is_right ? n == count - 1 && !wrong : wrong++ < %d)\n"
                           "            printf(\"%s[%%ld]%s: expected %s, got %s\\n\", %s, a, b);\n"
                           "    }\n"
                           "    if (wrong) {\n"
                           "        printf(\"%%ld of %%ld" WRONG_RESULTS_WORDS
                           ".\\n\", wrong, count);\n"
                           "        exit(1);\n"
                           "    }\n"
                           "}\n",
                           form.type, form.load, open, index, close, form.load, open, index, close,
                           condition_for(listing, expectation), MOST_PRINTED_RESULTS, check->name,
                           check->member, form.format, form.format, element);
}

void c_check_results(struct listing *listing, const struct results_check *check)
{
    const char *wanted = check->expectation.type.name;
    const char *expected =
        c_table(listing, "expected_values", &check->expected, check->expectation.bytes);
    bool is_typed = strcmp(check->expected.type.name, wanted) == 0 && !strstr(expected, "stored");

    define_check(listing, check);
    const char *cast =
        listing_format(listing, "(const %s *)", c_number_type(listing, &check->expectation.type));
    listing_line(listing, "compare(%s%s%s%s, %s%s);", is_typed ? "" : cast, is_typed ? "" : "(",
                 expected, is_typed ? "" : ")",
                 strcmp(check->got->type.name, wanted) == 0 ? "" : cast, check->got->name);
}
