/* The fault is a finding of `check`, and so its own cause. */
#include "diagnosis/access/violation_phrases.h"
#include "diagnosis/checker/violations.h"
#include "diagnosis/rules/misuse.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/trials.h"

/* The trace may be a reproducer, whose lines and work-items are no longer the report's. */
static struct fault see_again(struct diagnosis_context *context)
{
    const struct fault *stored = context->fault;
    struct replay_options options = replay_options_for(context->report);
    const struct replay_result *result =
        context->row && device_is_checker(context->device)
            ? replay_step(context, "checking the launch", context->trace, context->device, &options)
            : NULL;
    if (!result)
        return fault_copy(stored);

    SCOPED(fault_list) seen = violations_of(&context->launch, &options.part, result);
    const struct fault *best = stored;
    FOR_EACH (fault, seen) {
        fault->violation.is_sub_buffer = stored->violation.is_sub_buffer;
        if (fault_same(stored, fault, AGREE_ON_ONE_DEVICE) &&
            (best == stored || fault->violation.actor.line == stored->violation.actor.line))
            best = fault;
    }
    return fault_copy(best);
}

static enum certainty certainty_of(struct diagnosis_context *context)
{
    if (context->row || !context->replays)
        return SHOWS_VIOLATION;

    add_evidence(context, "No device here shows it again.");
    return BLAMES_NOBODY;
}

bool rule_violation(struct diagnosis_context *context)
{
    const struct violation *stored = &context->fault->violation;
    if (context->fault->kind != FAULT_VIOLATION)
        return false;
    if (stored->kind == VIOLATION_MISUSE)
        return find_misuse(context);

    /* Those who want all findings ask what the calls and the source show by themselves. */
    if (context->wants_all || !is_about_launch(context))
        return false;

    SCOPED(fault) fault = see_again(context);
    const char *text = violation_phrase(context, &fault.violation);
    context->rule = violation_kind_names[stored->kind];
    return conclude(context, certainty_of(context), "%s.", text);
}
