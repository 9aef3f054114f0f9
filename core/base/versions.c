#include "core/base/versions.h"

#define VERSION_WORD "(?:version|release|ver\\.?|v\\.?)"
#define VERSION "^\\s*(?:" VERSION_WORD "[ -]?)?(\\d+(?:\\.\\d+)*)([^+ ]*)"
#define COMMIT_HASH "^(?=.*[a-f])[0-9a-f]{7,}(?:-dirty)?\\z"
#define BEFORE_RELEASE                                                                             \
    "^(?:~|[-._]?(?:dev|alpha|beta|pre|rc|snapshot|nightly|canary|next|[abm]\\.?\\d))"
#define NAMED_VERSION "^\\s*(?:|(.*?)\\s+)(?:" VERSION_WORD ":?\\s+)?(\\S+)\\s*\\z"

enum pattern {
    PATTERN_VERSION,
    PATTERN_COMMIT_HASH,
    PATTERN_BEFORE_RELEASE,
    PATTERN_NAMED_VERSION,
};

/* `match` may be NULL. */
static bool matches(enum pattern pattern, const char *text, GMatchInfo **match)
{
    static const char *const sources[] = {VERSION, COMMIT_HASH, BEFORE_RELEASE, NAMED_VERSION};
    static GRegex *patterns[G_N_ELEMENTS(sources)];
    static size_t compiled;
    if (g_once_init_enter(&compiled)) {
        for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
            patterns[i] = g_regex_new(sources[i], G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        g_once_init_leave(&compiled, 1);
    }
    return text && g_regex_match(patterns[pattern], text, 0, match);
}

/* ---- Comparing */

struct version {
    char *numbers; /* "2.1.0"; NULL where it is not valid */
    char *suffix;  /* "-rc1" */
};

static void version_clear(struct version *version)
{
    g_free(version->numbers);
    g_free(version->suffix);
}

static struct version version_parse(const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!matches(PATTERN_VERSION, text, &match) || matches(PATTERN_COMMIT_HASH, text, NULL))
        return (struct version){0};
    return (struct version){g_match_info_fetch(match, 1), g_match_info_fetch(match, 2)};
}

bool version_is_valid(const char *text)
{
    SCOPED(version) version = version_parse(text);
    return version.numbers != NULL;
}

/* Gives 0 past the end. */
static uint64_t take_number(char **numbers)
{
    uint64_t number = g_ascii_strtoull(*numbers, numbers, 10);
    *numbers += **numbers == '.';
    return number;
}

static int compare_numbers(char *a, char *b)
{
    while (*a || *b) {
        uint64_t first = take_number(&a);
        uint64_t second = take_number(&b);
        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

/* Before a release, a development build comes first; alpha, beta and rc are in order by name. */
static int stage_of(const char *suffix)
{
    if (!matches(PATTERN_BEFORE_RELEASE, suffix, NULL))
        return 0;
    return strcasestr(suffix, "dev") || strcasestr(suffix, "snapshot") ? -2 : -1;
}

/* So that "-RC.1" equals "rc1". */
static char *plain_suffix(const char *suffix)
{
    GString *plain = g_string_new(NULL);
    for (; *suffix; suffix++) {
        bool follows_digit = plain->len > 0 && g_ascii_isdigit(plain->str[plain->len - 1]);
        if (g_ascii_isalnum(*suffix) || follows_digit)
            g_string_append_c(plain, g_ascii_tolower(*suffix));
    }
    return g_string_free(plain, FALSE);
}

static int compare_suffixes(const char *a, const char *b)
{
    if (stage_of(a) != stage_of(b))
        return stage_of(a) - stage_of(b);

    g_autofree char *first = plain_suffix(a);
    g_autofree char *second = plain_suffix(b);
    return strverscmp(first, second);
}

int version_compare(const char *a, const char *b)
{
    SCOPED(version) first = version_parse(a);
    SCOPED(version) second = version_parse(b);
    if (!first.numbers && !second.numbers)
        return g_strcmp0(a, b);
    if (!first.numbers || !second.numbers)
        return first.numbers ? 1 : -1;

    int order = compare_numbers(first.numbers, second.numbers);
    return order ? order : compare_suffixes(first.suffix, second.suffix);
}

/* ---- Releases */

struct release release_parse(const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!matches(PATTERN_NAMED_VERSION, text, &match))
        return (struct release){0};

    g_autofree char *name = g_match_info_fetch(match, 1);
    return (struct release){*name ? g_steal_pointer(&name) : NULL, g_match_info_fetch(match, 2)};
}

void release_clear(struct release *release)
{
    g_free(release->name);
    g_free(release->version);
}

bool release_is_valid(const char *text)
{
    SCOPED(release) release = release_parse(text);
    return version_is_valid(release.version);
}

bool release_is_of(const struct release *release, const char *name)
{
    g_autofree char *words = g_strdup_printf(" %s ", release->name);
    g_autofree char *wanted = g_strdup_printf(" %s ", name);
    return strcasestr(words, wanted) != NULL;
}
