#include "export/text/quoting.h"

#include "core/base/plain_text.h"

enum {
    LONGEST_LITERAL = CODE_WIDTH - 10,
    LONGEST_NAME = 48,
    LONGEST_WORD = 200, /* in characters, of up to four bytes each */
};

static void append_escaped(GString *literal, char byte)
{
    bool follows_question_mark = literal->len > 0 && literal->str[literal->len - 1] == '?';

    if (byte == '\n')
        g_string_append(literal, "\\n");
    else if (byte == '\t')
        g_string_append(literal, "\\t");
    else if (byte == '"' || byte == '\\')
        g_string_append_printf(literal, "\\%c", byte);
    else if (!g_ascii_isprint(byte) || (byte == '?' && follows_question_mark)) /* a trigraph */
        g_string_append_printf(literal, "\\%03o", (unsigned char)byte);
    else
        g_string_append_c(literal, byte);
}

struct string_list quote_lines(const char *text, size_t size)
{
    struct string_list literals = {0};
    g_autoptr(GString) literal = g_string_new(NULL);

    for (size_t i = 0; i < size; i++) {
        append_escaped(literal, text[i]);

        bool is_full = literal->len >= LONGEST_LITERAL && (i + 1 == size || text[i + 1] != '\n');
        if (text[i] == '\n' || is_full) {
            string_list_add(&literals, "\"%s\"", literal->str);
            g_string_truncate(literal, 0);
        }
    }

    if (literal->len > 0 || literals.count == 0)
        string_list_add(&literals, "\"%s\"", literal->str);
    return literals;
}

char *quote_string(const char *text, size_t size)
{
    g_autoptr(GString) literal = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        append_escaped(literal, text[i]);
    return g_strdup_printf("\"%s\"", literal->str);
}

bool is_plain_name(const char *text)
{
    return text && g_ascii_isalpha(text[0]) && strlen(text) <= LONGEST_NAME &&
           text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] == '\0';
}

char *quote_comment(const char *text)
{
    g_autofree char *line = plain_line(text);
    GString *comment = g_string_new(NULL);

    for (const char *next = line; *next; next++) {
        g_string_append_c(comment, *next);
        if (g_str_has_prefix(next, "*/") || g_str_has_prefix(next, "/*") ||
            g_str_has_prefix(next, "??"))
            g_string_append_c(comment, ' ');
    }

    /* Python takes this for the file's encoding, in a comment on its first two lines. */
    g_string_replace(comment, "coding:", "coding :", 0);
    g_string_replace(comment, "coding=", "coding =", 0);
    return g_string_free(comment, FALSE);
}

char *shorten(const char *text, size_t longest)
{
    if ((size_t)g_utf8_strlen(text, -1) <= longest)
        return g_strdup(text);

    g_autofree char *start = g_utf8_substring(text, 0, longest - strlen("..."));
    return g_strconcat(start, "...", NULL);
}

static void end_line(struct string_list *lines, GString *line)
{
    if (line->len > 0)
        string_list_add(lines, "%s", line->str);
    g_string_truncate(line, 0);
}

struct string_list wrap_prose(const char *text, int width)
{
    struct string_list lines = {0};
    g_autoptr(GString) line = g_string_new(NULL);

    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        const char *end = text;
        long length = 0;
        for (; *end && *end != ' ' && length < LONGEST_WORD; length++)
            end = g_utf8_next_char(end);

        if (g_utf8_strlen(line->str, -1) + 1 + length > width)
            end_line(&lines, line);
        if (line->len > 0)
            g_string_append_c(line, ' ');

        g_string_append_len(line, text, end - text);
        text = end;
    }

    end_line(&lines, line);
    return lines;
}
