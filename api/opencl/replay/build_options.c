#include "api/opencl/replay/build_options.h"

#include "core/trace/options.h"

#define SAFE_SWITCH                                                                                \
    "^-(cl-[\\w-]+(=[\\w.+,-]+)?|[wg]|O[0-3sz]?|W[a-z][\\w=+-]*|U\\w+|create-library|"             \
    "enable-link-options|spir-std=[\\d.]+|f(no-)?(fast-math|unroll-loops|inline|vectorize))$"

/* Drivers split options in their own ways, so no part of a value may look like an option. */
#define SAFE_DEFINITION "^[\"']?[A-Za-z_](?!.*\\s[\"'\\\\]*(@|-+[A-Za-z]))"

static bool matches(const char *pattern, const char *word)
{
    return g_regex_match_simple(pattern, word, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

char *build_options_keep_safe(const char *options)
{
    SCOPED(string_list) all = options_split(options);
    GString *kept = g_string_new(NULL);
    for (size_t i = 0; i < all.count; i++) {
        const char *option = all.items[i];
        bool defines =
            option_letter(option) == 'D' && matches(SAFE_DEFINITION, option_value(option));
        if (strcmp(option, "-x") == 0 && i + 1 < all.count && strcmp(all.items[i + 1], "spir") == 0)
            g_string_append(kept, "-x spir ");
        else if (defines || matches(SAFE_SWITCH, option))
            g_string_append_printf(kept, "%s ", option);
    }
    return g_strchomp(g_string_free(kept, FALSE));
}
