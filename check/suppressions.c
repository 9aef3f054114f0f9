#include "check/suppressions.h"

#include "core/base/files.h"
#include "core/base/paths.h"

enum {
    FILE_LIMIT = 1 << 20
};

void suppression_list_clear(struct suppression_list *suppressions)
{
    FOR_EACH (suppression, *suppressions) {
        g_free(suppression->text);
        g_free(suppression->rule);
        g_free(suppression->subject);
        g_free(suppression->file);
    }
    g_free(TAKE(*suppressions).items);
}

/* ---- Reading */

static struct string_list words_of(const char *line)
{
    struct string_list words = {0};
    g_autofree char *code = g_strndup(line, strcspn(line, "#"));
    g_auto(GStrv) parts = g_strsplit_set(code, " \t\r", -1);
    for (char **part = parts; *part; part++) {
        if (**part)
            string_list_add(&words, "%s", *part);
    }
    return words;
}

/* False where what follows a colon is no line's number. */
static bool read_place(const char *place, struct suppression *suppression)
{
    const char *colon = strrchr(place, ':');
    suppression->file = colon ? g_strndup(place, colon - place) : g_strdup(place);

    guint64 line = 0;
    bool is_valid = !colon || g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT, &line, NULL);
    suppression->line = (int)line;
    return is_valid;
}

static bool read_line(const char *line, int number, struct suppression_list *suppressions)
{
    SCOPED(string_list) words = words_of(line);
    if (words.count != 2 && words.count != 3)
        return words.count == 0;

    struct suppression *suppression = list_add(suppressions);
    *suppression = (struct suppression){
        .text = g_strstrip(g_strdup(line)),
        .number = number,
        .rule = g_strdup(words.items[0]),
        .subject = g_strdup(words.items[1]),
    };
    return words.count == 2 || read_place(words.items[2], suppression);
}

struct error *suppressions_read(const char *path, struct suppression_list *suppressions)
{
    g_autoptr(GBytes) contents = NULL;
    TRY(file_read(path, FILE_LIMIT, &contents));

    const char *text = g_bytes_get_data(contents, NULL) ?: "";
    if (!g_utf8_validate_len(text, g_bytes_get_size(contents), NULL))
        return error_new(ERROR_INVALID, "%s is no text in UTF-8", path);

    SCOPED(suppression_list) read = {0};
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i]; i++) {
        if (!read_line(lines[i], i + 1, &read))
            return error_new(ERROR_INVALID,
                             "%s:%d: write a suppression as RULE KERNEL [FILE[:LINE]], such as "
                             "`data-race total sums.cl:6`",
                             path, i + 1);
    }
    *suppressions = TAKE(read);
    return NULL;
}

/* ---- Matching */

static bool matches(const char *pattern, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ?: "", -1);
    return g_pattern_match_simple(pattern, valid);
}

/* The pattern may leave out the folders above, which differ from one machine to the next. */
static bool matches_place(const struct suppression *suppression, struct file_line place)
{
    g_autofree char *below_any = g_strconcat("*/", suppression->file, NULL);
    return (matches(suppression->file, place.file) || matches(below_any, place.file)) &&
           (!suppression->line || suppression->line == place.line);
}

static bool accepts(const struct suppression *suppression, const struct finding *finding)
{
    return matches(suppression->rule, finding_rule(finding)) &&
           matches(suppression->subject, finding_subject(finding)) &&
           (!suppression->file || matches_place(suppression, finding_location(finding)) ||
            matches_place(suppression, finding_caller(finding)));
}

void suppressions_apply(struct suppression_list *suppressions, struct finding_list *findings)
{
    FOR_EACH (finding, *findings) {
        FOR_EACH (suppression, *suppressions) {
            if (!accepts(suppression, finding))
                continue;

            suppression->is_used = true;
            if (!finding->suppression)
                finding->suppression = g_strdup(suppression->text);
        }
    }
}

char *suppression_for(const struct finding *finding)
{
    struct file_line place =
        finding_location(finding).line ? finding_location(finding) : finding_caller(finding);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s", finding_rule(finding), finding_subject(finding));
    if (place.line) {
        g_autofree char *file = g_strdup(place.file ? path_last_name(place.file) : "*");
        g_string_append_printf(text, " %s:%d", g_strdelimit(file, " \t#", '?'), place.line);
    }
    return g_string_free(text, FALSE);
}
