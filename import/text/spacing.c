/* Turns a span into text again, with the spaces that its kind of text would have had. */
#include "import/text/span.h"

enum {
    TEXT_LIMIT = 2048 /* of any one field */
};

/* Whether a space goes before the character at `index`, which is not the first. */
typedef bool spacing(struct span span, size_t index);

static char *spaced_text(struct span span, spacing *has_space)
{
    if (!span.length)
        return NULL;

    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(span.length, TEXT_LIMIT); i++) {
        if (i > 0 && has_space && has_space(span, i))
            g_string_append_c(text, ' ');
        g_string_append_c(text, span.text[i]);
    }
    return g_string_free(text, FALSE);
}

char *span_solid(struct span span)
{
    return spaced_text(span, NULL);
}

static bool touches(struct span span, size_t index, const char *joint)
{
    size_t length = strlen(joint);
    return span_starts(span_from(span, index), joint) ||
           (index >= length && span_starts(span_from(span, index - length), joint));
}

static bool prose_spacing(struct span span, size_t index)
{
    if (span.gaps[index] != GAP_LINE)
        return span.gaps[index] == GAP_SPACE;
    return !touches(span, index, "/") && !touches(span, index, "::");
}

char *span_prose(struct span span)
{
    return spaced_text(span, prose_spacing);
}

static bool path_spacing(struct span span, size_t index)
{
    return span.gaps[index] == GAP_SPACE && !touches(span, index, "/");
}

char *span_path(struct span span)
{
    return spaced_text(span, path_spacing);
}

static bool is_in_word(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

static bool ends_with_word(struct span span, const char *word)
{
    size_t length = strlen(word);
    if (!span_starts(span_last(span, length), word))
        return false;

    size_t start = span.length - length;
    return start == 0 || span.gaps[start] || !is_in_word(span.text[start - 1]);
}

/* Two words of a C++ name stand side by side only where one is a keyword, or a template's type. */
static bool is_between_words(struct span span, size_t index)
{
    static const char *const keywords[] = {
        "anonymous", "bool",    "char",     "clone", "const",  "double",   "float",
        "int",       "long",    "operator", "short", "signed", "unsigned", "void",
        "volatile",  "unnamed", "T1",       "T2",    NULL,
    };

    struct span after = span_from(span, index);
    if (after.text[0] == '_')
        return false;

    for (size_t i = 0; keywords[i]; i++) {
        if (ends_with_word(span_part(span, 0, index), keywords[i]))
            return true;
    }
    return span_take(&after, "const") && !is_in_word(span_at(after, 0));
}

/* As in "int (*)(int)" and "int (tile::*)(int)". */
static bool opens_pointer(struct span span, size_t index)
{
    if (span.text[index] != '(')
        return false;

    size_t at = index + 1;
    while (at < span.length && (is_in_word(span.text[at]) || span.text[at] == ':'))
        at++;

    bool is_owner = at == index + 1 || span.text[at - 1] == ':';
    return is_owner && span_starts(span_from(span, at), "*)");
}

/* Punctuation is spaced as the demangler does it, whatever the text had. */
static bool name_spacing(struct span span, size_t index)
{
    char before = span.text[index - 1];
    char after = span.text[index];

    if (is_in_word(before) && is_in_word(after)) {
        return span.gaps[index] == GAP_SPACE ||
               (span.gaps[index] == GAP_LINE && is_between_words(span, index));
    }
    if (before == '>' && after == '>')
        return !ends_with_word(span_part(span, 0, index - 1), "operator");
    if (after == '(' && ends_with_word(span_part(span, 0, index), "void"))
        return true;
    if (is_in_word(before) && span.gaps[index] && span_starts(span_from(span, index), "<unnamed>"))
        return true;
    if (before == ',' || opens_pointer(span, index))
        return true;
    if (span_starts(span_from(span, index), "[clone"))
        return true;
    if (after == '.')
        return span_starts(span_last(span_part(span, 0, index), strlen("[clone")), "[clone");
    return strchr(">)*&", before) && g_ascii_isalpha(after);
}

char *span_name(struct span span)
{
    return spaced_text(span, name_spacing);
}

char *span_text(struct span span, const char *line_end)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < span.length; i++) {
        if (i > 0 && span.gaps[i] > GAP_CUT)
            g_string_append(text, span.gaps[i] == GAP_LINE ? line_end : " ");
        g_string_append_c(text, span.text[i]);
    }
    return g_string_free(text, FALSE);
}
