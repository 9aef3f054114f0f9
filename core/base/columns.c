#include "core/base/columns.h"

struct string_list columns_align(const struct string_list *cells, size_t columns,
                                 const char *indent)
{
    g_autofree long *widths = g_new0(long, columns);
    for (size_t i = 0; i < cells->count; i++)
        widths[i % columns] = MAX(widths[i % columns], g_utf8_strlen(cells->items[i], -1));

    struct string_list lines = {0};
    for (size_t start = 0; start + columns <= cells->count; start += columns) {
        GString *line = g_string_new(indent);
        for (size_t column = 0; column < columns; column++) {
            const char *cell = cells->items[start + column];
            int padding = (int)(widths[column] - g_utf8_strlen(cell, -1));
            g_string_append_printf(line, "%s%*s  ", cell, padding, "");
        }
        *list_add(&lines) = g_strchomp(g_string_free(line, FALSE));
    }
    return lines;
}
