#include "runner/script/build_options.h"

#include "core/base/list.h"

#define SAFE_SWITCH                                                                                \
    "^-(cl-[\\w-]+(=[\\w.+,-]+)?|[wg]|O[0-3sz]?|W[a-z][\\w=+-]*|U\\w+|create-library|"             \
    "enable-link-options|spir-std=[\\d.]+|f(no-)?(fast-math|unroll-loops|inline|vectorize))$"

/* Drivers split options in their own ways, so no part of a value may look like an option. */
#define SAFE_DEFINITION "^[\"']?[A-Za-z_](?!.*\\s[\"'\\\\]*(@|-+[A-Za-z]))"

/* Splits at blanks outside quotes, and keeps the quotes. */
static struct string_list split(const char *options)
{
    struct string_list words = {0};
    for (const char *at = options; *at;) {
        const char *start = at;
        for (char quote = 0; *at && (quote || !g_ascii_isspace(*at)); at++) {
            if (*at == '\\' && at[1] && !g_ascii_isspace(at[1]))
                at++;
            else if (*at == quote)
                quote = 0;
            else if (!quote && *at == '"')
                quote = *at;
        }

        if (at > start)
            *list_add(&words) = g_strndup(start, at - start);
        else
            at++;
    }
    return words;
}

static bool matches(const char *pattern, const char *word)
{
    return g_regex_match_simple(pattern, word, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

char *build_options_keep_safe(const char *options)
{
    SCOPED(string_list) words = split(options);
    GString *kept = g_string_new(NULL);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *next = i + 1 < words.count ? words.items[i + 1] : "";

        bool defines_next = strcmp(word, "-D") == 0 && matches(SAFE_DEFINITION, next);
        bool defines =
            g_str_has_prefix(word, "-D") && matches(SAFE_DEFINITION, word + strlen("-D"));
        if (defines_next || (strcmp(word, "-x") == 0 && strcmp(next, "spir") == 0))
            g_string_append_printf(kept, "%s %s ", word, words.items[++i]);
        else if (defines || matches(SAFE_SWITCH, word))
            g_string_append_printf(kept, "%s ", word);
    }
    return g_strchomp(g_string_free(kept, FALSE));
}
