#include "core/report/symptoms/build_log.h"

#include "core/model/source.h"

enum {
    LONGEST_TEXT = 400
};

#define PLACE "(?<file>\\S.*?):(?<line>\\d{1,9}):(?<column>\\d{1,9})"
#define SEVERITY "(?:fatal )?error: "

/* The first that matches anywhere decides. Linkers keep to no form. */
static const char *const error_patterns[] = {
    "^(?:" PLACE ": " SEVERITY "|" SEVERITY "(?:" PLACE "(?: <Spelling=.*?>+)?: )?)(?<text>.+)",
    "(?<text>.*(?i:error|cannot|undefined).*)",
    "(?<text>\\S.*)",
};

static int number_named(const GMatchInfo *match, const char *name)
{
    g_autofree char *digits = g_match_info_fetch_named(match, name);
    return digits ? (int)g_ascii_strtoll(digits, NULL, 10) : 0;
}

static struct build_error read_errors(GMatchInfo *match)
{
    g_autofree char *text = g_match_info_fetch_named(match, "text");
    struct build_error error = {
        .text = g_strstrip(g_utf8_make_valid(text, (gssize)MIN(strlen(text), LONGEST_TEXT))),
        .line = number_named(match, "line"),
        .column = number_named(match, "column"),
    };
    if (error.line)
        error.file = g_match_info_fetch_named(match, "file");

    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        error.count++;
    return error;
}

struct build_error build_log_first_error(const char *log)
{
    for (size_t i = 0; log && i < G_N_ELEMENTS(error_patterns); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(
            error_patterns[i], G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DUPNAMES, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(pattern, log, 0, &match))
            return read_errors(match);
    }
    return (struct build_error){0};
}

void build_error_clear(struct build_error *error)
{
    g_free(error->text);
    g_free(error->file);
}

char *build_log_summary(const struct trace *trace, const struct call *build, const char *log)
{
    SCOPED(build_error) error = build_log_first_error(log);
    SCOPED(source) source = program_source(trace, call_value(build, MEANS_PROGRAM)->object);
    if (!error.line || !source.text)
        return g_steal_pointer(&error.text);

    g_autofree char *place = source_place(&source, error.line);
    return g_strdup_printf("%s: %s", place, error.text);
}

void fault_set_build_log(struct fault *fault, const char *log)
{
    SCOPED(build_error) error = build_log_first_error(log);
    g_free(fault->build_error);
    fault->build_error = g_steal_pointer(&error.text);
    fault->build_error_count = error.count;
}
