/* Resolves macros and conditionals, so that the syntax tree is all there is to the source. */
#include "core/trace/options.h"
#include "minimizer/passes/pass.h"

static bool has_directives(const struct unit *unit)
{
    for (size_t i = 0; i < unit->tokens.count; i++) {
        if (unit->tokens.items[i].starts_directive && !unit_has(unit, i + 1, "pragma"))
            return true;
    }
    return false;
}

static bool has_macro_options(const struct unit *unit)
{
    SCOPED(string_list) options = options_split(unit->options);
    FOR_EACH (option, options) {
        if (option_letter(*option))
            return true;
    }
    return false;
}

static void drop_macro_options(struct trace *trace, uint32_t program)
{
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        if (!call_has(call, EFFECT_BUILD) ||
            (call_value(call, MEANS_PROGRAM)->object ?: call->result.object) != program)
            continue;

        SCOPED(string_list) options = options_of_call(call);
        SCOPED(string_list) left = {0};
        FOR_EACH (option, options) {
            if (!option_letter(*option))
                string_list_add(&left, "%s", *option);
        }
        call_set_options(trace_edit_call(trace, i), &left);
    }
}

struct trace *expand_macros(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    if (!(has_directives(unit) || has_macro_options(unit)) || !IS_NEW(subject, unit->program))
        return NULL;

    g_autofree char *text = parser_expand(subject->parser, unit);
    if (!text)
        return NULL;

    struct trace *candidate = with_source(subject, text);
    drop_macro_options(candidate, unit->program);
    return candidate;
}
