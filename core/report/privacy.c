#include "core/report/privacy.h"

#include "core/base/tokens.h"
#include "core/report/private_names.h"

#define PATH_PATTERN                                                                               \
    "(?:(?<![\\w./~*<>\\])}-])|(?<=-I)|(?<=-L)|(?<=file://))"                                      \
    "/(?!(?:usr|lib|lib64|bin|opt|etc|dev|proc|sys)/(?!home|people|users|HIDDEN))"                 \
    "(?:[\\w.+@~%=\\x80-\\xff-]+/+)+"

#define HIDDEN_FOLDER ".../"
#define HIDDEN_NAME "HIDDEN"
#define NOTHING_PATTERN "(*FAIL)"

enum {
    /* Shorter names turn up by chance, in numbers and in binary data. */
    DISTINCTIVE_LENGTH = 5,
    HIDDEN_BYTE = 'x',
};

struct privacy {
    struct private_names found;
    GRegex *own_home;
    GRegex *any_home;
    GRegex *name;
    GRegex *path;
};

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static void append_literal(GString *pattern, const char *text)
{
    for (const char *byte = text; *byte; byte++)
        g_string_append_printf(pattern, "\\x%02x", (unsigned char)*byte);
}

static GRegex *compile_homes(const struct string_list *homes)
{
    g_autoptr(GString) pattern = g_string_new("(?:" NOTHING_PATTERN);
    FOR_EACH (home, *homes) {
        g_string_append_c(pattern, '|');
        append_literal(pattern, *home);
    }
    return compile(g_string_append(pattern, ")(?!\\w)")->str);
}

/* It takes the host of "user@host" along with the user. */
static GRegex *compile_names(const struct string_list *names)
{
    g_autoptr(GString) pattern =
        g_string_new("(?:(?<![[:alnum:]])|(?<=-[DIL]))(?:" NOTHING_PATTERN);
    FOR_EACH (name, *names) {
        bool is_distinctive = strlen(*name) >= DISTINCTIVE_LENGTH;
        g_string_append(pattern, is_distinctive ? "|(?i:" : "|(?:");
        append_literal(pattern, *name);
        g_string_append(pattern, is_distinctive ? ")(?![[:alpha:]])" : ")(?![[:alnum:]])");
    }
    return compile(g_string_append(pattern, ")(?:@(?!entry)[\\w.-]+)?")->str);
}

struct privacy *privacy_new(const struct report *report)
{
    struct privacy *privacy = g_new0(struct privacy, 1);
    privacy->found = private_names_of(report);
    privacy->own_home = compile_homes(&privacy->found.homes);
    privacy->any_home = compile(HOME_PATTERN);
    privacy->name = compile_names(&privacy->found.names);
    privacy->path = compile(PATH_PATTERN);
    return privacy;
}

void privacy_free(struct privacy *privacy)
{
    private_names_clear(&privacy->found);
    g_regex_unref(privacy->own_home);
    g_regex_unref(privacy->any_home);
    g_regex_unref(privacy->name);
    g_regex_unref(privacy->path);
    g_free(privacy);
}

/* ---- Text */

/* Text that is too much for the matcher is hidden whole. */
static char *replace(const GRegex *regex, const char *text, const char *replacement)
{
    char *replaced = g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
    return replaced ? replaced : g_strdup(HIDDEN_NAME);
}

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

/* Whether the word around a name is one of the code's, and no part of a path here. */
static bool is_code(const struct privacy *privacy, const char *text, int start, int end)
{
    enum {
        LONGEST_WORD = 200
    };
    while (start > 0 && is_word_character(text[start - 1]) && end - start < LONGEST_WORD)
        start--;
    while (is_word_character(text[end]) && end - start < LONGEST_WORD)
        end++;

    bool is_definition = start > 0 && g_str_has_prefix(text + start - 1, "-D");
    g_autofree char *word = g_strndup(text + start + is_definition, end - start - is_definition);
    bool is_folder = start > 0 && text[start - 1] == '/' && text[end] == '/';

    /* PoCL keeps each kernel in a folder of its name, below "kcache". */
    return g_hash_table_contains(privacy->found.code_words, word) &&
           (!is_folder || g_strstr_len(text, MIN(start, PATH_MAX), "/kcache/"));
}

static gboolean append_name(const GMatchInfo *match, GString *text, void *privacy)
{
    int start = 0;
    int end = 0;
    const char *whole = g_match_info_get_string(match);
    g_match_info_fetch_pos(match, 0, &start, &end);
    if (is_code(privacy, whole, start, end))
        g_string_append_len(text, whole + start, end - start);
    else
        g_string_append(text, HIDDEN_NAME);
    return FALSE;
}

char *privacy_hide_names(const struct privacy *privacy, const char *text)
{
    g_autofree char *without_own = replace(privacy->own_home, text ? text : "", "/" HIDDEN_NAME);
    g_autofree char *without_any = replace(privacy->any_home, without_own, "/" HIDDEN_NAME);
    char *hidden = g_regex_replace_eval(privacy->name, without_any, -1, 0, 0, append_name,
                                        (void *)privacy, NULL);
    return hidden ? hidden : g_strdup(HIDDEN_NAME);
}

char *privacy_hide(const struct privacy *privacy, const char *text)
{
    g_autofree char *nameless = privacy_hide_names(privacy, text);
    return replace(privacy->path, nameless, HIDDEN_FOLDER);
}

/* ---- Source */

typedef char *text_hider(const struct privacy *privacy, const char *text);

static void append_hidden(GString *out, const struct privacy *privacy, text_hider *hide,
                          const char *start, const char *end)
{
    g_autofree char *text = g_strndup(start, end - start);
    bool is_blank = text[strspn(text, " \t\r\n")] == '\0';

    g_autofree char *hidden = is_blank ? NULL : hide(privacy, text);
    g_string_append(out, hidden ? hidden : text);
}

/* Whether a path without quotes starts here, as in "#define FOLDER /home/name". */
static bool starts_bare_path(const struct token *token, const char *source)
{
    return token->in_directive && token_is(token, "/") && token->text > source &&
           g_ascii_isspace(token->text[-1]) && g_ascii_isalpha(token->text[1]);
}

static char *hide_in_source(const struct privacy *privacy, text_hider *hide, const char *source)
{
    GString *out = g_string_new(NULL);
    SCOPED(token_list) tokens = tokenize(source);

    const char *rest = source;
    const char *path_end = source;
    for (size_t i = 0; (i = next_code_token(&tokens, i)) < tokens.count; i++) {
        const struct token *token = &tokens.items[i];
        if (starts_bare_path(token, source))
            path_end = token->text + strcspn(token->text, " \t\r\n");
        if (token->text < path_end)
            continue;

        append_hidden(out, privacy, path_end > rest ? privacy_hide_names : hide, rest, token->text);
        g_string_append_len(out, token->text, token->length);
        rest = token->text + token->length;
    }

    append_hidden(out, privacy, hide, rest, rest + strlen(rest));
    return g_string_free(out, FALSE);
}

char *privacy_hide_names_in_source(const struct privacy *privacy, const char *source)
{
    return hide_in_source(privacy, privacy_hide_names, source);
}

char *privacy_hide_in_source(const struct privacy *privacy, const char *source)
{
    return hide_in_source(privacy, privacy_hide, source);
}

/* ---- Bytes */

/* Makes `*copy` at the first find. */
static void overwrite(GBytes *bytes, const char *name, char **copy)
{
    size_t size = 0;
    size_t length = strlen(name);
    const char *data = g_bytes_get_data(bytes, &size);
    if (length < DISTINCTIVE_LENGTH || size == 0)
        return;

    const char *end = data + size;
    for (const char *at = data; (at = memmem(at, end - at, name, length)); at += length) {
        bool follows_word = at > data && name[0] != '/' && is_word_character(at[-1]);
        if (follows_word || (at + length < end && is_word_character(at[length])))
            continue;

        *copy = *copy ? *copy : g_memdup2(data, size);
        memset(*copy + (at - data), HIDDEN_BYTE, length);
    }
}

GBytes *privacy_hide_in_bytes(const struct privacy *privacy, GBytes *bytes)
{
    char *copy = NULL;
    FOR_EACH (home, privacy->found.homes)
        overwrite(bytes, *home, &copy);
    FOR_EACH (name, privacy->found.names) {
        if (!g_hash_table_contains(privacy->found.code_words, *name))
            overwrite(bytes, *name, &copy);
    }
    return copy ? g_bytes_new_take(copy, g_bytes_get_size(bytes)) : NULL;
}
