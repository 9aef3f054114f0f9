#include "core/base/sizes.h"

#define UNITS "KMGT"

enum {
    BITS_PER_UNIT = 10
};

struct error *size_parse(const char *text, uint64_t *bytes)
{
    if (!g_regex_match_simple("^\\d{1,12}(\\.\\d+)? ?([" UNITS "]i?)?B?$", text,
                              G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return error_new(ERROR_USAGE, "'%s' is not a size like 512K, 64M or 2G", text);

    char *rest;
    double number = g_ascii_strtod(text, &rest);
    rest += strspn(rest, " ");

    const char *units = UNITS;
    const char *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
    if (unit)
        number *= (double)(UINT64_C(1) << BITS_PER_UNIT * (unit - units + 1));

    *bytes = (uint64_t)MIN(number, (double)(INT64_MAX / 2));
    return NULL;
}
