#include "import/printed.h"

#include "core/base/list.h"

#define LINE_BREAK " | "

enum {
    KEPT_LENGTH = 800,
    SEARCHED_LENGTH = 16000, /* a debugger tells of each thread that starts */
    FINDING_LINES = 3,
};

static const char tools_words[] =
    "\\[(?:NewThread|NewLWP|Switchingto|Thread0x|Threaddebugging|Detaching|Currentthread)"
    "[^]]{0,100}\\]|Usinghostlibthread_dblibrary\"[^\"]{0,200}\"\\.|==\\d{1,9}==|={20,}|```"
    "|AddressSanitizer:DEADLYSIGNAL|Program(?:received|terminatedwith)$|\\[[\\w.-]{1,64}:\\d+\\]"
    "|systemd-coredump\\[\\d+\\]:(?:\\[[^]]{0,8}\\])?$|\\*\\*\\*Processreceivedsignal\\*\\*\\*"
    "|={9}(?:COMPUTE-SANITIZER|CUDA-MEMCHECK)?|#?AfatalerrorhasbeendetectedbytheJava.*"
    "|\\((?:gdb|lldb)\\)(?:bt|where|backtrace)$";

/* The start of the line in which a shell or a launcher names the signal. */
static const char shells_words[] =
    "^(?:zsh:|\\[\\d+\\][+-]? ?\\d*|\\S+: (?:line |Zeile |ligne )?\\d+ ?: ?\\d*|srun: error: .*|"
    "\\S*make\\S*: \\*\\*\\* .*|\\w+ noticed that process .*|error: process didn't exit .*)$";

/* A line that starts a run, or a quotation. */
static bool is_prompt(struct span line)
{
    bool is_bare = span_at(line, 0) == '$' && line.gaps[1] == GAP_SPACE;
    return is_bare || span_find(line,
                                "^(?:\\([\\w.-]+\\))?\\[?[\\w.-]+@[\\w.-]+[^$#]{0,200}[$#]|wrote:$|"
                                "^Startingprogram:|^\\((?:gdb|lldb)\\)r(?:un)?",
                                NULL);
}

/* Where the crash starts in the prompt's own line, the lines were joined and all of it stays. */
static struct span after_last_prompt(struct span text, bool *has_prompt)
{
    for (struct span rest = text; rest.length;) {
        if (is_prompt(span_take_line(&rest)) && rest.gaps[0] == GAP_LINE) {
            text = rest;
            *has_prompt = true;
        }
    }
    return text;
}

bool printed_has_prompt(struct span text)
{
    bool has_prompt = false;
    after_last_prompt(text, &has_prompt);
    return has_prompt;
}

static void add_lines(struct string_list *lines, struct span text)
{
    while (text.length)
        *list_add(lines) = span_prose(span_last(span_take_line(&text), KEPT_LENGTH));
}

static struct string_list programs_lines(struct span text)
{
    struct string_list lines = {0};
    struct match match = {.after = text};
    while (span_find(match.after, tools_words, &match))
        add_lines(&lines, match.before);
    add_lines(&lines, match.after);

    if (lines.count &&
        g_regex_match(pattern_of(shells_words), lines.items[lines.count - 1], 0, NULL))
        g_free(lines.items[--lines.count]);
    return lines;
}

static char *join_from(const struct string_list *lines, size_t first, const char *between)
{
    if (first == lines->count)
        return NULL;

    GString *text = g_string_new(lines->items[first]);
    for (size_t i = first + 1; i < lines->count; i++)
        g_string_append_printf(text, "%s%s", between, lines->items[i]);
    return g_string_free(text, FALSE);
}

static bool tells_of_error(const char *text)
{
    static const char signs[] = "(?i)error|fatal|assert|abort|fail|exception|panic|terminate called"
                                "|what\\(\\):|cannot|could not|unable|invalid|out of memory"
                                "|\\w\\.[a-z]{1,3}:\\d";
    return g_regex_match(pattern_of(signs), text, 0, NULL);
}

/* Prose that leads up to a crash ends in a colon or speaks of its writer. */
static bool is_finding(const char *line)
{
    static const char prose[] = ":$|\\b(?:I|[Mm]y|[Ww]e)\\b";
    return tells_of_error(line) && !g_regex_match(pattern_of(prose), line, 0, NULL);
}

/* A place keeps only its file's name, as a signature leaves out whole paths. */
static char *finding_in(const struct string_list *lines)
{
    enum {
        LEAST_LENGTH = 16 /* a bare "Error!" tells no crash from another */
    };
    size_t first = lines->count;
    while (first > 0 && lines->count - first < FINDING_LINES && is_finding(lines->items[first - 1]))
        first--;

    g_autofree char *text = join_from(lines, first, " ");
    if (!text || strlen(text) < LEAST_LENGTH)
        return NULL;
    return g_regex_replace_literal(pattern_of("[\\w./+-]*/(?=[\\w.+-]+\\.\\w+:\\d)"), text, -1, 0,
                                   "", 0, NULL);
}

struct printed printed_in(struct span before)
{
    struct printed printed = {0};
    before = span_last(before, SEARCHED_LENGTH);

    /* That is the rest of an earlier record's line. */
    if (before.length && before.gaps[0] != GAP_LINE && span_has_gap(before, GAP_LINE))
        span_take_line(&before);
    SCOPED(string_list) lines = programs_lines(after_last_prompt(before, &printed.follows_prompt));

    size_t first = lines.count;
    for (size_t length = 0; first > 0 && length < KEPT_LENGTH;)
        length += strlen(lines.items[--first]);
    printed.text = join_from(&lines, first, LINE_BREAK);
    printed.finding = finding_in(&lines);
    return printed;
}

void printed_clear(struct printed *printed)
{
    g_free(printed->text);
    g_free(printed->finding);
    *printed = (struct printed){0};
}

static char *solid(const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, " >|", -1);
    return g_strjoinv("", words);
}

bool printed_texts_differ(const char *earlier, const char *later)
{
    if (!earlier || !later)
        return later && tells_of_error(later);

    g_autofree char *first = solid(earlier);
    g_autofree char *second = solid(later);
    return !g_str_has_suffix(first, second) && !g_str_has_suffix(second, first);
}
