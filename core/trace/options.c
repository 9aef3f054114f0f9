#include "core/trace/options.h"

#include "core/trace/option_scanner.h"

struct string_list options_split(const char *text)
{
    struct string_list options = {0};
    const char *at = text ?: "";
    const char *end = at + strlen(at);
    for (struct build_option option; option_next(&at, end, &option);)
        *list_add(&options) = g_strndup(option.text, option.size);
    return options;
}

char *options_join(const struct string_list *options)
{
    GString *text = g_string_new(NULL);
    FOR_EACH (option, *options)
        g_string_append_printf(text, "%s%s", text->len ? " " : "", *option);
    return g_string_free(text, FALSE);
}

struct string_list options_of_call(const struct call *call)
{
    g_autofree char *text = value_text(call_value(call, MEANS_OPTIONS));
    return options_split(text);
}

void call_set_options(struct call *call, const struct string_list *options)
{
    g_autofree char *text = options_join(options);
    value_replace(&call->arguments[api_find_meaning(call->id, MEANS_OPTIONS)], value_string(text));
}

static struct build_option scan(const char *text)
{
    struct build_option option;
    option_next(&text, text + strlen(text), &option);
    return option;
}

char option_letter(const char *option)
{
    return scan(option).letter;
}

const char *option_value(const char *option)
{
    return scan(option).value;
}

char *options_without(const char *text, const char *letters)
{
    SCOPED(string_list) options = options_split(text);
    SCOPED(string_list) kept = {0};
    FOR_EACH (option, options) {
        char letter = option_letter(*option);
        if (!letter || !strchr(letters, letter))
            string_list_add(&kept, "%s", *option);
    }
    return options_join(&kept);
}

struct string_list options_macro_arguments(const char *text)
{
    SCOPED(string_list) options = options_split(text);
    struct string_list arguments = {0};
    FOR_EACH (option, options) {
        char letter = option_letter(*option);
        if (letter != 'D' && letter != 'U')
            continue;

        /* A bare -D would take the next argument for its own. */
        g_autofree char *macro = g_shell_unquote(option_value(*option), NULL);
        if (macro && *macro && !strchr(macro, '\n'))
            string_list_add(&arguments, "-%c%s", letter, macro);
    }
    return arguments;
}
