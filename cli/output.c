#include "cli/output.h"

#include <float.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/columns.h"
#include "core/base/plain_text.h"

#define BOLD "\033[1m"
#define NORMAL "\033[0m"

static bool wants_colour(void)
{
    return isatty(STDOUT_FILENO) && !g_getenv("NO_COLOR") &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void print_styled(const char *text, bool bold)
{
    if (bold && wants_colour())
        printf(BOLD "%s" NORMAL "\n", text);
    else
        puts(text);
}

G_GNUC_PRINTF(2, 0)
static char *format_with(char *(*escape)(const char *), const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return escape(text);
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = format_with(plain_text, format, arguments);
    va_end(arguments);

    print_styled(text, false);
}

void print_heading(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = format_with(plain_line, format, arguments);
    va_end(arguments);

    putchar('\n');
    print_styled(text, true);
}

void print_notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = format_with(plain_line, format, arguments);
    va_end(arguments);

    fflush(stdout);
    fprintf(stderr, "crashtool: %s\n", text);
}

void print_json(json_t *json)
{
    print_json_with_digits(json, FLT_DIG);
}

void print_json_with_digits(json_t *json, int digits)
{
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits));
    putchar('\n');
    json_decref(json);
}

struct table table_new(const char *headings)
{
    struct table table = {0};
    g_auto(GStrv) names = g_strsplit(headings, "\t", -1);
    for (; names[table.columns]; table.columns++)
        table_add(&table, "%s", names[table.columns]);
    return table;
}

void table_add(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *list_add(&table->cells) = format_with(plain_line, format, arguments);
    va_end(arguments);
}

void table_print(const struct table *table, const char *indent)
{
    SCOPED(string_list) lines = columns_align(&table->cells, table->columns, indent);
    FOR_EACH (line, lines)
        print_styled(*line, line == lines.items);
}

void table_clear(struct table *table)
{
    string_list_clear(&table->cells);
}

const char *or_dash(const char *text)
{
    return text ? text : "-";
}
