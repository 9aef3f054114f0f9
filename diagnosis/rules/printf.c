/* A kernel faults in a printf whose format does not fit its values. */
#include "diagnosis/rules/rules.h"

/* The letter of each conversion, in order. */
static char *conversions_of(const char *format)
{
    GString *letters = g_string_new(NULL);
    for (const char *at = strchr(format, '%'); at; at = strchr(at + 1, '%')) {
        at += 1 + strspn(at + 1, "-+ #0123456789.vhl");
        if (!*at)
            break;
        if (*at != '%')
            g_string_append_c(letters, *at);
    }
    return g_string_free(letters, FALSE);
}

/* What is wrong with the call, or NULL. */
static const char *check_format(struct diagnosis_context *context, const struct source_call *call)
{
    const struct source_argument *arguments = call->arguments.items;
    if (call->arguments.count == 0 || !arguments[0].string)
        return NULL;

    g_autofree char *letters = conversions_of(arguments[0].string);
    if (strlen(letters) > call->arguments.count - 1)
        return phrase(context, "its format has %zu conversions for %zu values", strlen(letters),
                      call->arguments.count - 1);

    for (size_t i = 0; letters[i]; i++) {
        if (letters[i] == 's' && !arguments[i + 1].string)
            return phrase(context, "%%s is given `%s`, where %s takes only a string literal",
                          arguments[i + 1].text, api_title(context));
    }
    return NULL;
}

bool rule_printf_format(struct diagnosis_context *context)
{
    g_autoptr(GPtrArray) calls = find_printfs(context);
    for (unsigned i = 0; i < calls->len; i++) {
        const struct source_call *call = calls->pdata[i];
        const char *wrong = check_format(context, call);
        if (!wrong)
            continue;

        AUTO(trace) silent = trace_copy(context->trace);
        drop_printf(context, silent);
        if (try_change(context, silent, "without printf") != TRIAL_CURED)
            return false;

        add_evidence(context, "Without printf, the fault goes away.");
        cite_line(context, call->line);
        if (conclude(context, SHOWS_VIOLATION, "Kernel %s faults in the printf at %s: %s.",
                     context->launch.name, line_phrase(context, call->line), wrong))
            return true;
    }
    return false;
}
