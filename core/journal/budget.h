/* CRASHTOOL_BUDGET: the most memory that the recorder may use. It needs nothing but libc. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define BUDGET_DEFAULT ((size_t)256 << 20)
#define BUDGET_LEAST ((size_t)4 << 20)
#define BUDGET_MOST ((size_t)64 << 30)

/* Reads bytes, or a number with K, M or G. False for other text, NULL, and sizes out of range. */
static inline bool budget_parse(const char *text, size_t *budget)
{
    if (!text || *text < '0' || *text > '9')
        return false;

    static const char units[] = "KkMmGg";
    char *end = NULL;
    unsigned long long number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    if (*end && (!unit || end[1]))
        return false;

    int shift = unit ? 10 * (1 + (int)(unit - units) / 2) : 0;
    if (number > BUDGET_MOST >> shift || number << shift < BUDGET_LEAST)
        return false;

    *budget = number << shift;
    return true;
}
