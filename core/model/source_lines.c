/* The lines of a program's source, by the files and numbers that the user knows. */
#include "core/base/paths.h"
#include "core/model/source.h"

int source_origin(const struct source *source, int line, const char **path)
{
    int origin = line;
    *path = NULL;
    FOR_EACH (span, source->spans) {
        if (span->first_line <= line) {
            origin = (int)MIN((int64_t)span->line + (line - span->first_line), INT_MAX);
            *path = span->path;
        }
    }
    return origin;
}

char *source_line(const struct source *source, int line)
{
    const char *start = line > 0 ? source->text : NULL;
    for (; start && line > 1; line--) {
        start = strchr(start, '\n');
        start = start ? start + 1 : NULL;
    }
    return start ? g_strstrip(g_strndup(start, strcspn(start, "\n"))) : NULL;
}

char *source_place(const struct source *source, int line)
{
    const char *path = NULL;
    int written = source_origin(source, line, &path);
    if (!path)
        return g_strdup_printf("line %d", written);
    return g_strdup_printf("line %d of %s", written, path_last_name(path));
}

struct string_list source_listing(const struct source *source, int first, int last, int marked)
{
    g_autoptr(GString) spaced = g_string_new(source->text);
    g_string_replace(spaced, "\t", "    ", 0);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(spaced->str), "\n", -1);
    last = MIN(last, (int)g_strv_length(lines));

    struct string_list listing = {0};
    const char *shown = NULL;
    for (int line = MAX(first, 1); line <= last; line++) {
        const char *path = NULL;
        int written = source_origin(source, line, &path);
        if (written < 1)
            continue;

        if (g_strcmp0(path, shown) != 0)
            string_list_add(&listing, "  %s:", path ? path_last_name(path) : "the program's text");
        shown = path;
        string_list_add(&listing, "%c %4d  %s", line == marked ? '>' : ' ', written,
                        g_strchomp(lines[line - 1]));
    }
    return listing;
}
