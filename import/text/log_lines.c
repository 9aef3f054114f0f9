#include "import/text/log_lines.h"

#include "import/text/span.h"

#define CLOCK "\\d\\d:\\d\\d:\\d\\d"
#define SENDER " [\\w.-]{1,64} [\\w./@()-]{1,64}(?:\\[\\d{1,9}\\])?: "

/* pytest's mark; the journal's, a CI service's and the kernel's. Where lines were joined they stand
 * anywhere. */
static const char stamp[] = "^E {3,}|"
                            "(?<!\\S)(?:\\w{3,4}\\.? {1,2}\\d{1,2} " CLOCK "(?:\\.\\d{1,6})?" SENDER
                            "|\\d{4}-\\d\\d-\\d\\dT" CLOCK "[\\d.]{0,10}(?:[+-][\\d:]{4,5}" SENDER
                            "|Z )|\\[ {0,6}(?:\\d{1,9}|" CLOCK ")\\.\\d{6}\\] )";

/* Open MPI's two, of which UCX's is like the first, and PyTorch's. */
static const char process_tag[] =
    "^ *(\\[[\\w.-]{1,64}:\\d{1,9} *[]:]|\\[\\d{1,9},\\d{1,9}\\]<std|\\[rank\\d{1,9}\\]:)";

static void blank_stamps(char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern_of(stamp), line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        memset(line + start, ' ', end - start);
    }
}

/* From 1, in the order met; 0 for a line without a tag. */
static unsigned process_of(const char *line, GHashTable *numbers)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern_of(process_tag), line, 0, &match))
        return 0;

    g_autofree char *tag = g_match_info_fetch(match, 1);
    if (!g_hash_table_contains(numbers, tag))
        g_hash_table_insert(numbers, g_strdup(tag),
                            GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, tag));
}

static int by_process(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return (int)((const struct log_line *)a)->process - (int)((const struct log_line *)b)->process;
}

/* A line without a tag may be the rest of the one before it. GLib's sort is stable. */
void log_lines_untangle(struct log_lines *lines)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unsigned process = 0;
    FOR_EACH (line, *lines) {
        if (strpbrk(line->text, ":[E")) {
            blank_stamps(line->text);
            process = process_of(line->text, numbers) ?: process;
        }
        line->process = process;
    }

    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof *lines->items);
    if (g_hash_table_size(numbers) > 1) {
        g_array_append_vals(sorted, lines->items, lines->count);
        g_array_sort_with_data(sorted, by_process, NULL);
        memcpy(lines->items, sorted->data, lines->count * sizeof *lines->items);
    }
}

void log_lines_clear(struct log_lines *lines)
{
    g_free(lines->items);
}
