#include "import/text/normalized_text.h"

#include "import/text/log_lines.h"
#include "import/text/quoting.h"

enum {
    NARROWEST_COLUMN = 20,
    WIDEST_COLUMN = 1000,
    NEAR_WIDTHS = 3,
    ESCAPE = 0x1b,
    UNREADABLE = 0xfffd,
};

static const char terminal_noise[] = "\\e\\[[0-9;?]{0,32}[A-Za-z]"
                                     "|-{2,3}Type\\s<(?:RET|return)>[^-]{0,80}-{2,3}(?:c(?=\\n))?";

static const char archive_entity[] =
    "&(?:gt|lt|amp|quot|nbsp|apos|#[0-9]{2,6}|#x[0-9a-fA-F]{2,5});";

/* What a word processor or a web page put in the place of a plain character; 0 for nothing. */
static gunichar plain_character(gunichar character)
{
    switch (character) {
    case '\r':
    case '\n':
        return '\n';
    case L'‘':
    case L'’':
        return '\'';
    case L'“':
    case L'”':
        return '"';
    case L'−':
    case L'‐':
    case L'‑':
        return '-';
    case UNREADABLE:
        return ' ';
    case ESCAPE:
        return character;
    default:
        if (g_unichar_isspace(character))
            return ' ';
        return g_unichar_isprint(character) ? character : 0;
    }
}

static char *plain_characters(const char *decoded)
{
    GString *text = g_string_new(NULL);
    for (const char *at = decoded; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool starts_line_end = character == '\r' && (at[1] == '\n' || at[1] == '\r');
        if (!starts_line_end && plain_character(character))
            g_string_append_unichar(text, plain_character(character));
    }
    return g_string_free(text, FALSE);
}

static gboolean append_entity(const GMatchInfo *match, GString *text, void *unused G_GNUC_UNUSED)
{
    static const char *const names[] = {"&gt;", "&lt;", "&amp;", "&quot;", "&nbsp;", "&apos;"};
    static const unsigned char characters[] = "><&\" '";

    g_autofree char *entity = g_match_info_fetch(match, 0);
    gunichar character = 0;
    if (entity[1] == '#')
        character =
            entity[2] == 'x' ? strtoul(entity + 3, NULL, 16) : strtoul(entity + 2, NULL, 10);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (strcmp(entity, names[i]) == 0)
            character = characters[i];
    }

    if (plain_character(character))
        g_string_append_unichar(text, plain_character(character));
    return FALSE;
}

static GStrv plain_lines(const char *decoded)
{
    g_autofree char *characters = plain_characters(decoded);
    g_autofree char *unescaped = g_regex_replace_eval(pattern_of(archive_entity), characters, -1, 0,
                                                      0, append_entity, NULL, NULL);
    g_autofree char *text = g_regex_replace_literal(pattern_of(terminal_noise),
                                                    unescaped ? unescaped : "", -1, 0, "", 0, NULL);
    return g_strsplit_set(text ? text : "", "\n", -1);
}

/*
 * The column at which a terminal cut the long lines, or 0. Wrapping at words does not count: it
 * ends as many lines just short of its column as at it.
 */
static size_t find_cut_column(char **lines)
{
    size_t lines_of_width[WIDEST_COLUMN + 1] = {0};
    for (char **line = lines; *line; line++)
        lines_of_width[MIN(g_utf8_strlen(*line, -1), WIDEST_COLUMN)]++;

    size_t longer = lines_of_width[WIDEST_COLUMN];
    for (size_t width = WIDEST_COLUMN - 1; width >= NARROWEST_COLUMN; width--) {
        size_t shorter = 0;
        for (size_t distance = 1; distance <= NEAR_WIDTHS; distance++)
            shorter += lines_of_width[width - distance];

        if (lines_of_width[width] > shorter + 2 * longer + 1)
            return width;
        longer += lines_of_width[width];
    }
    return 0;
}

static void add_line(struct normalized_text *normalized, const char *line, bool is_cut,
                     enum gap *gap)
{
    for (const char *at = line; *at; at++) {
        if (*at == ' ' && *gap != GAP_LINE)
            *gap = *gap == GAP_CUT ? GAP_LINE : GAP_SPACE;
        if (*at == ' ' || *at == ESCAPE)
            continue;

        g_string_append_c(normalized->text, *at);
        g_string_append_c(normalized->gaps, *gap);
        *gap = GAP_NONE;
    }
    *gap = is_cut && *gap == GAP_NONE ? GAP_CUT : GAP_LINE;
}

struct normalized_text normalized_text_new(const char *decoded)
{
    g_auto(GStrv) lines = plain_lines(decoded);
    size_t column = find_cut_column(lines);

    SCOPED(log_lines) log = {0};
    struct quoting quoting = {0};
    for (char **line = lines; *line; line++) {
        bool is_cut = column && (size_t)g_utf8_strlen(*line, -1) == column;
        *list_add(&log) = (struct log_line){quoting_remove(&quoting, *line), is_cut, 0};
    }
    log_lines_untangle(&log);

    struct normalized_text normalized = {g_string_new(NULL), g_string_new(NULL)};
    enum gap gap = GAP_LINE;
    FOR_EACH (line, log)
        add_line(&normalized, line->text, line->is_cut, &gap);

    g_string_append_c(normalized.gaps, GAP_END);
    return normalized;
}

struct span normalized_text_span(const struct normalized_text *normalized)
{
    return (struct span){normalized->text->str, normalized->gaps->str, normalized->text->len};
}

void normalized_text_clear(struct normalized_text *normalized)
{
    g_string_free(normalized->text, TRUE);
    g_string_free(normalized->gaps, TRUE);
}
