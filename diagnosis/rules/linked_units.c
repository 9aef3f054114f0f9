/* Separately compiled units disagree on a function, which linkers need not notice. */
#include "diagnosis/rules/rules.h"

static bool check_pair(struct diagnosis_context *context, const struct call *link, uint32_t user,
                       uint32_t owner)
{
    const struct source_facts *using = program_facts(context->reader, user);
    for (size_t i = 0; using && i < using->functions.count; i++) {
        const struct source_function *declared = &using->functions.items[i];
        const struct source_function *defined =
            facts_function(program_facts(context->reader, owner), declared->name);
        if (facts_function(using, declared->name) || !defined || defined->is_overloaded ||
            !signatures_differ(declared, defined))
            continue;

        cite_call(context, "Linked by", link);
        bool is_sure = facts_are_sure(context, user) && facts_are_sure(context, owner);
        if (conclude(context, is_sure ? SHOWS_VIOLATION : BLAMES_NOBODY,
                     "The units joined by %s disagree on %s: it is declared differently, as `%s`, "
                     "from how it is defined, `%s`.",
                     call_api(link)->name, declared->name, keep(context, signature_text(declared)),
                     keep(context, signature_text(defined))))
            return true;
    }
    return false;
}

static const struct call *find_link(const struct diagnosis_context *context)
{
    const struct call *call = context->call;
    if (!call || call_value(call, MEANS_UNITS)->list.count > 0)
        return call;

    uint32_t program = call_value(call, MEANS_PROGRAM)->object
                           ?: model_object(context->model, context->launch.kernel)->parent;
    return model_object(context->model, program)->maker;
}

bool rule_linked_units(struct diagnosis_context *context)
{
    const struct call *link = find_link(context);
    if (!link)
        return false;

    SCOPED(program_list) units = {0};
    FOR_EACH (input, call_value(link, MEANS_UNITS)->list) {
        SCOPED(program_list) own = model_units(context->model, input->object);
        FOR_EACH (unit, own)
            *list_add(&units) = *unit;
    }

    FOR_EACH (user, units) {
        FOR_EACH (owner, units) {
            if (user != owner && check_pair(context, link, *user, *owner))
                return true;
        }
    }
    return false;
}
