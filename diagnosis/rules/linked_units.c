/* Separately compiled units disagree on a function, which linkers need not notice. */
#include "api/opencl/table/calls.h"
#include "diagnosis/rules.h"
#include "source/text/declarations.h"

struct unit {
    struct outline outline;
    char *options;
};

struct units {
    LIST_OF(struct unit) all;
};

static void units_clear(struct units *units)
{
    FOR_EACH (unit, units->all) {
        outline_clear(&unit->outline);
        g_free(unit->options);
    }
    g_free(units->all.items);
}

static struct span_list parameters_of(const struct unit *unit, const struct function *function)
{
    struct span span = function->parameters;
    if (span.end == span.first + 1 && outline_has(&unit->outline, span.first, "void"))
        span.end = span.first;
    return outline_split(&unit->outline, span);
}

/* What can be told of a type, whatever each unit calls it. */
struct passing {
    bool is_pointer;
    bool is_number;
    struct number_type number;
};

static struct passing passing_of(const struct unit *unit, struct span type)
{
    g_autofree char *whole = outline_text(&unit->outline, type);
    struct passing passing = {.is_pointer = strpbrk(whole, "*[") != NULL};

    /* The last word is the parameter's name, or else part of its type. */
    g_autofree char *unnamed =
        outline_text(&unit->outline, (struct span){type.first, type.end - 1});
    const char *source = unit->outline.source.text;
    passing.is_number =
        !passing.is_pointer && (number_type_find(unnamed, source, unit->options, &passing.number) ||
                                number_type_find(whole, source, unit->options, &passing.number));
    return passing;
}

static bool surely_differ(struct passing a, struct passing b)
{
    if (a.is_number && b.is_number)
        return a.number.size != b.number.size || a.number.width != b.number.width ||
               a.number.is_float != b.number.is_float;
    return (a.is_number && b.is_pointer) || (a.is_pointer && b.is_number);
}

/* The word before the name, with a star if there is one, and the name. */
static struct span result_of(const struct unit *unit, const struct function *function)
{
    size_t open = function->parameters.first - 1;
    bool has_type = open >= 2 && (outline_is_word(&unit->outline, open - 2) ||
                                  outline_has(&unit->outline, open - 2, "*"));
    return (struct span){open - 1 - has_type, open};
}

static bool signatures_differ(const struct unit *user, const struct function *declared,
                              const struct unit *owner, const struct function *defined)
{
    SCOPED(span_list) wanted = parameters_of(user, declared);
    SCOPED(span_list) given = parameters_of(owner, defined);
    if (wanted.count != given.count)
        return true;

    for (size_t i = 0; i < wanted.count; i++) {
        if (surely_differ(passing_of(user, wanted.items[i]), passing_of(owner, given.items[i])))
            return true;
    }
    return surely_differ(passing_of(user, result_of(user, declared)),
                         passing_of(owner, result_of(owner, defined)));
}

static const char *signature_phrase(struct diagnosis_context *context, const struct unit *unit,
                                    const struct function *function)
{
    struct span span = {result_of(unit, function).first, function->parameters.end + 1};
    return keep(context, outline_text(&unit->outline, span));
}

static bool check_declaration(struct diagnosis_context *context, const struct units *units,
                              const struct unit *user, const struct function *declared)
{
    if (declared->is_defined || outline_function(&user->outline, declared->name))
        return false;

    FOR_EACH (owner, units->all) {
        const struct function *defined = outline_function(&owner->outline, declared->name);
        if (!defined || defined->is_overloaded ||
            !signatures_differ(user, declared, owner, defined))
            continue;

        bool is_sure = !declared->is_conditional && !defined->is_conditional;
        return conclude(context, is_sure ? VERDICT_VIOLATION : VERDICT_OPEN,
                        "The units joined by clLinkProgram disagree on %s: it is declared "
                        "differently, as `%s`, from how it is defined, `%s`.",
                        declared->name, signature_phrase(context, user, declared),
                        signature_phrase(context, owner, defined));
    }
    return false;
}

static bool check_link(struct diagnosis_context *context, const struct call *link)
{
    SCOPED(units) units = {0};
    FOR_EACH (input, link->arguments[clLinkProgram_inputs].list) {
        SCOPED(program_list) programs = program_units(context->trace, input->object);
        FOR_EACH (program, programs) {
            *list_add(&units.all) = (struct unit){outline_of(context->trace, *program),
                                                  program_options(context->trace, *program)};
        }
    }

    FOR_EACH (user, units.all) {
        FOR_EACH (function, user->outline.functions) {
            if (check_declaration(context, &units, user, function)) {
                cite_call(context, "Linked by", link);
                return true;
            }
        }
    }
    return false;
}

bool rule_linked_units(struct diagnosis_context *context)
{
    const struct call *call = context->call;
    if (call && call->id != CALL_clLinkProgram) {
        uint32_t program = call_value(call, MEANS_PROGRAM)->object
                               ?: kernel_program(context->trace, context->launch.kernel);
        call = maker_of(context, program);
    }
    return call && call->id == CALL_clLinkProgram && check_link(context, call);
}
