#include "cli/times.h"

#include <time.h>

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    WEEK = 7 * DAY
};

static bool parse_age(const char *text, int64_t *seconds)
{
    static const char units[] = "smhdw";
    static const int lengths[] = {1, MINUTE, HOUR, DAY, WEEK};

    char *end;
    uint64_t count = g_ascii_strtoull(text, &end, 10);
    const char *unit = end > text && strlen(end) == 1 ? strchr(units, *end) : NULL;
    if (!unit || count > INT32_MAX)
        return false;

    *seconds = time(NULL) - (int64_t)count * lengths[unit - units];
    return true;
}

static bool parse_date(const char *text, int64_t *seconds)
{
    static const char *const formats[] = {"%F", "%F %R", "%F %T", "%FT%T", "today"};

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        time_t now = time(NULL);
        struct tm today;
        localtime_r(&now, &today);
        struct tm date = {.tm_year = today.tm_year,
                          .tm_mon = today.tm_mon,
                          .tm_mday = today.tm_mday,
                          .tm_isdst = -1};

        const char *end = strptime(text, formats[i], &date);
        if (end && !*end) {
            *seconds = mktime(&date);
            return true;
        }
    }
    return false;
}

struct error *time_parse_since(const char *text, int64_t *seconds)
{
    if (!text)
        *seconds = 0;
    else if (!parse_age(text, seconds) && !parse_date(text, seconds))
        return error_new(ERROR_USAGE, "'%s' is no time; write 2026-03-01, today, 12h or 7d", text);
    return NULL;
}

char *time_text(int64_t seconds)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_local(seconds);
    return date ? g_date_time_format(date, "%F %T") : g_strdup("-");
}
