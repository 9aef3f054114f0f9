#include "diagnosis/parameters.h"

#include "source/text/declarations.h"

bool parameter_is(const struct launch_argument *argument, const char *word)
{
    g_autofree char *pattern = g_strdup_printf("\\b(__)?%s\\b", word);
    return argument->type && g_regex_match_simple(pattern, argument->type, G_REGEX_RAW, 0);
}

enum parameter_kind parameter_kind(const struct launch_argument *argument)
{
    if (!argument->type)
        return PARAMETER_UNKNOWN;

    if (strchr(argument->type, '*')) {
        if (parameter_is(argument, "local"))
            return PARAMETER_LOCAL;
        bool is_buffer = parameter_is(argument, "global") || parameter_is(argument, "constant");
        return is_buffer ? PARAMETER_BUFFER : PARAMETER_UNKNOWN;
    }

    if (parameter_is(argument, "image[123]d\\w*_t"))
        return PARAMETER_IMAGE;
    if (parameter_is(argument, "sampler_t"))
        return PARAMETER_SAMPLER;

    struct number_type number;
    bool is_number = number_type_find(argument->type, NULL, NULL, &number);
    bool is_plain = !parameter_is(argument, "(pipe|global|constant|local)");
    return is_number && is_plain ? PARAMETER_NUMBER : PARAMETER_UNKNOWN;
}

const char *pointee_type(struct diagnosis_context *context, const struct launch_argument *argument)
{
    const char *star = argument->type ? strrchr(argument->type, '*') : NULL;
    if (!star)
        return NULL;
    return keep(context, g_strstrip(g_strndup(argument->type, star - argument->type)));
}

const struct value *argument_value(const struct launch_argument *argument)
{
    static const struct value none;
    return argument->setter ? call_argument(argument->setter, "value") : &none;
}
