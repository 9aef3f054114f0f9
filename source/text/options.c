#include "source/text/options.h"

static const char *skip_blanks(const char *text)
{
    while (g_ascii_isspace(*text))
        text++;
    return text;
}

static const char *end_of_word(const char *text)
{
    bool is_quoted = false;
    for (; *text && (is_quoted || !g_ascii_isspace(*text)); text++)
        is_quoted ^= *text == '"';
    return text;
}

bool option_is_for_preprocessor(const char *option)
{
    return option[0] == '-' && option[1] && strchr("DUI", option[1]);
}

struct string_list options_split(const char *text)
{
    struct string_list options = {0};
    const char *start = skip_blanks(text ? text : "");
    while (*start) {
        const char *end = end_of_word(start);
        if (option_is_for_preprocessor(start) && end == start + strlen("-D"))
            end = end_of_word(skip_blanks(end));

        *list_add(&options) = g_strndup(start, end - start);
        start = skip_blanks(end);
    }
    return options;
}

struct string_list options_of_call(const struct call *call)
{
    g_autofree char *text = value_text(call_value(call, MEANS_OPTIONS));
    return options_split(text);
}

void call_set_options(struct call *call, const struct string_list *options)
{
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (option, *options)
        g_string_append_printf(text, "%s%s", text->len ? " " : "", *option);

    int position = api_find_parameter(call->id, "options");
    value_replace(&call->arguments[position], value_string(text->str));
}

struct string_list options_for_parsing(const char *text)
{
    SCOPED(string_list) options = options_split(text);
    struct string_list arguments = {0};
    FOR_EACH (entry, options) {
        const char *option = *entry;
        if (g_str_has_prefix(option, "-cl-std="))
            string_list_add(&arguments, "%s", option);
        if (!option_is_for_preprocessor(option) || option[1] == 'I')
            continue;

        /* A bare -D would take the next argument for its own. */
        g_autofree char *macro = g_shell_unquote(skip_blanks(option + strlen("-D")), NULL);
        if (macro && *macro && !strchr(macro, '\n'))
            string_list_add(&arguments, "-%c%s", option[1], macro);
    }
    return arguments;
}
