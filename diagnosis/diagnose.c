#include "diagnosis/diagnose.h"

#include "diagnosis/blame.h"
#include "diagnosis/experiments.h"
#include "diagnosis/rules.h"
#include "runner/replay.h"
#include "source/text/declarations.h"

static const struct {
    const char *name;
    bool (*apply)(struct diagnosis_context *context);
} rules[] = {
#define RULE(name) {#name, rule_##name},
#include "diagnosis/rules.def"
#undef RULE
};

static const struct replay *reproducing_row(const struct replay_table *replays,
                                            const struct device *device)
{
    FOR_EACH (row, replays->rows) {
        if (row->outcome == OUTCOME_REPRODUCED && g_strcmp0(row->device, device->name) == 0)
            return row;
    }
    return NULL;
}

/* Showing the fault counts most, then being like the report's own device. */
static int rank_device(const struct diagnosis_request *request, const struct device *device)
{
    const struct device_info *captured = &request->report->device;
    bool is_same_driver = g_strcmp0(driver_name(&device->info), driver_name(captured)) == 0;
    bool is_default = g_strcmp0(driver_name(&device->info), "PoCL") == 0;
    if (device->problem || (device_is_checker(device) && !is_same_driver))
        return 0;

    bool reproduces = reproducing_row(request->replays, device) != NULL;
    return 1 + is_default + 2 * is_same_driver + 4 * device_has_driver(device, captured) +
           8 * reproduces;
}

static void choose_devices(struct diagnosis_context *context,
                           const struct diagnosis_request *request)
{
    int best = 0;
    FOR_EACH (device, request->devices->devices) {
        int rank = rank_device(request, device);
        if (rank > best) {
            best = rank;
            context->device = device;
        }
    }

    context->replays = request->replays;
    context->checker = devices_checker(request->devices);
    if (context->device)
        context->row = reproducing_row(request->replays, context->device);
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

static struct diagnosis_context context_for(const struct diagnosis_request *request)
{
    struct diagnosis_context context = diagnosis_context_new(request->report);
    context.listener = request->listener;
    if (request->devices && request->replays)
        choose_devices(&context, request);
    return context;
}

static char *site_of(const struct diagnosis_context *context)
{
    const struct diagnosis *diagnosis = &context->diagnosis;
    if (!is_about_launch(context) || (!diagnosis->line && !context->memory))
        return NULL;

    SCOPED(kernel_declaration) kernel = {0};
    kernel_declaration_find(context->outline.source.text, context->launch.name, &kernel);
    return g_strdup_printf("%s|%s|%d|%s|%s", diagnosis->rule, context->launch.name, diagnosis->line,
                           context->memory ?: "", kernel.digest ?: "");
}

struct diagnosis diagnose(const struct diagnosis_request *request)
{
    SCOPED(diagnosis_context) context = context_for(request);
    find_exact_launch(&context);

    size_t rule = 0;
    while (!rules[rule].apply(&context))
        rule++;

    context.diagnosis.rule = g_strdelimit(g_strdup(rules[rule].name), "_", '-');
    context.diagnosis.blame = assign_blame(&context);
    context.diagnosis.site = site_of(&context);
    context.diagnosis.call_number = context.call ? context.call->began : 0;
    return TAKE(context.diagnosis);
}

bool diagnose_further(const struct diagnosis_request *request, struct diagnosis *diagnosis)
{
    SCOPED(diagnosis_context) context = context_for(request);
    if (diagnosis->call_number)
        context_set_call(&context, trace_call(context.trace, diagnosis->call_number));
    return run_next_experiment(&context, diagnosis);
}

const char *diagnose_misuse(const struct report *report)
{
    SCOPED(diagnosis_context) context = diagnosis_context_new(report);
    for (size_t i = 0; rules[i].apply != FIRST_RULE_THAT_RUNS; i++) {
        if (rules[i].apply(&context))
            return context.verdict == VERDICT_VIOLATION ? rules[i].name : NULL;
    }
    return NULL;
}
