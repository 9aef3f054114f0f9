#include "import/text/quoting.h"

enum {
    JOINED_MARKS = 3 /* so many lone ">" show that quoted lines were joined into one */
};

/* A mark deeper than those where a template opened is the template's own end. */
static char *skip_marks(const struct quoting *quoting, char *line, int *depth)
{
    char *text = line;
    while (true) {
        char *mark = text + strspn(text, " ");
        if (*mark != '>' || (quoting->open_angles > 0 && *depth >= quoting->depth))
            break;
        text = mark + 1;
        ++*depth;
    }
    return text > line && *text == ' ' ? text + 1 : text;
}

/* The length of the marks at `at` where they are a word of their own, else 0. */
static size_t lone_marks(const char *line, const char *at)
{
    if (at == line || at[-1] != ' ')
        return 0;

    size_t length = strspn(at, ">");
    return at[length] == ' ' || at[length] == '\0' ? length : 0;
}

static bool is_joined(const char *line)
{
    int marks = 0;
    char last = '\0';
    for (const char *at = line; *at && marks < JOINED_MARKS; at++) {
        marks += last != '>' && lone_marks(line, at) > 0;
        if (*at != ' ')
            last = *at;
    }
    return marks == JOINED_MARKS;
}

static void count_angles(struct quoting *quoting, const char *at, int depth)
{
    if (at[0] == '<' && at[1] != ' ' && at[1] != '=') {
        if (quoting->open_angles++ == 0)
            quoting->depth = depth;
    } else if (at[0] == '>' && quoting->open_angles > 0) {
        quoting->open_angles--;
    } else if (at[0] == '#' && g_ascii_isdigit(at[1]) && at[2] != '}') {
        quoting->open_angles = 0; /* a new frame, and not a lambda's number */
    }
}

char *quoting_remove(struct quoting *quoting, char *line)
{
    int depth = 0;
    line = skip_marks(quoting, line, &depth);

    bool joined = is_joined(line);
    bool in_assertion = false;
    char last = '\0';
    for (char *at = line; *at; at++) {
        bool closes_template = quoting->open_angles > 0 && last == '>';
        if (joined && !closes_template && !in_assertion)
            memset(at, ' ', lone_marks(line, at));

        if (*at == '`' || *at == '\'')
            in_assertion = *at == '`' && at > line && at[-1] == ' ';
        if (*at != ' ')
            last = *at;
        count_angles(quoting, at, depth);
    }

    if (!*line)
        quoting->open_angles = 0;
    return line;
}
