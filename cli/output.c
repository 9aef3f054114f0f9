#include "cli/output.h"

#include <stdio.h>
#include <unistd.h>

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
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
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
    char **cells = table->cells.items;
    g_autofree long *widths = g_new0(long, table->columns);
    for (size_t i = 0; i < table->cells.count; i++)
        widths[i % table->columns] = MAX(widths[i % table->columns], g_utf8_strlen(cells[i], -1));

    for (size_t start = 0; start + table->columns <= table->cells.count; start += table->columns) {
        g_autoptr(GString) line = g_string_new(indent);
        for (size_t column = 0; column < table->columns; column++) {
            const char *cell = cells[start + column];
            int padding = (int)(widths[column] - g_utf8_strlen(cell, -1));
            g_string_append_printf(line, "%s%*s  ", cell, padding, "");
        }
        print_styled(g_strchomp(line->str), start == 0);
    }
}

void table_clear(struct table *table)
{
    string_list_clear(&table->cells);
}

const char *or_dash(const char *text)
{
    return text ? text : "-";
}
