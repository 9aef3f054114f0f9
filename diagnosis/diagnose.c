#include "diagnosis/diagnose.h"

#include "core/base/definitions.h"
#include "diagnosis/blame.h"
#include "diagnosis/experiments/experiments.h"
#include "diagnosis/rules/rules.h"
#include "runner/replay.h"

static const struct rule shared_rules[] = {
#define RULE(function, name) {name, function, NULL},
#include "diagnosis/rules/rules.def"
#undef RULE
};

static bool apply_rule(struct diagnosis_context *context, const struct rule *rule)
{
    context->rule = rule->name;
    return rule->apply(context);
}

static void apply_rules(struct diagnosis_context *context)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shared_rules); i++) {
        if (apply_rule(context, &shared_rules[i]))
            return;

        for (const struct rule *own = context_rules(context)->rules; own->name; own++) {
            if (g_strcmp0(own->after, shared_rules[i].name) == 0 && apply_rule(context, own))
                return;
        }
    }
}

/* A capture often knows only a window of launches. A replay narrows that, unless it hangs. */
static void find_exact_launch(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    if (!context->row || !fault->earliest_call_number || fault->during_exit ||
        fault->kind == FAULT_HANG)
        return;

    announce(context, "finding the launch that faults");
    SCOPED(replay_result) telling = {0};
    struct replay_request request = {.report = context->report};
    SCOPED(replay) replay = replay_on_device(&request, context->device, &telling);

    const struct call *launch = trace_call(context->trace, telling.fault.call_number);
    if (replay.outcome == OUTCOME_REPRODUCED && launch && call_has(launch, EFFECT_LAUNCH))
        context_set_call(context, launch);
}

static char *site_of(const struct diagnosis_context *context)
{
    const struct diagnosis *diagnosis = &context->diagnosis;
    if (!is_about_launch(context) || (!diagnosis->line && !context->memory))
        return NULL;

    g_autofree char *digest = definition_digest(context->source.text, context->launch.name);
    return g_strdup_printf("%s|%s|%d|%s|%s", diagnosis->rule, context->launch.name, diagnosis->line,
                           context->memory ?: "", digest ?: "");
}

struct diagnosis diagnose(const struct diagnosis_request *request)
{
    SCOPED(diagnosis_context) context = diagnosis_context_new(request);
    find_exact_launch(&context);

    apply_rules(&context);

    const struct rule_finding *first = &context.findings.items[0];
    context.diagnosis.rule = g_strdup(first->rule);
    context.diagnosis.cause = g_strdup(first->cause);
    context.diagnosis.blame = assign_blame(&context, first->certainty);
    context.diagnosis.site = site_of(&context);
    context.diagnosis.call_number = context.call ? context.call->began : 0;
    return TAKE(context.diagnosis);
}

bool diagnose_further(const struct diagnosis_request *request, struct diagnosis *diagnosis)
{
    SCOPED(diagnosis_context) context = diagnosis_context_new(request);
    if (diagnosis->call_number)
        context_set_call(&context, trace_call(context.trace, diagnosis->call_number));
    return run_next_experiment(&context, diagnosis);
}

struct string_list diagnose_misuses(const struct report *report, bool reads_tokens_only)
{
    struct diagnosis_request request = {report, .reads_tokens_only = reads_tokens_only};
    SCOPED(diagnosis_context) context = diagnosis_context_new(&request);
    context.wants_all = true;
    apply_rules(&context);

    struct string_list rules = {0};
    FOR_EACH (finding, context.findings) {
        if (finding->certainty == SHOWS_VIOLATION)
            string_list_add(&rules, "%s", finding->rule);
    }
    return rules;
}
