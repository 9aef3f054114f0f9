#include "triage/diagnosis/diagnose.h"

#include "core/declarations.h"
#include "runner/replay.h"
#include "triage/diagnosis/blame.h"
#include "triage/diagnosis/experiments.h"
#include "triage/diagnosis/rules.h"

static const struct {
    const char *name;
    bool (*apply)(struct inquiry *inquiry);
} rules[] = {
#define RULE(name) {#name, rule_##name},
#include "triage/diagnosis/rules.def"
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

static void choose_devices(struct inquiry *inquiry, const struct diagnosis_request *request)
{
    int best = 0;
    FOR_EACH (device, request->devices->devices) {
        int rank = rank_device(request, device);
        if (rank > best) {
            best = rank;
            inquiry->device = device;
        }
    }

    inquiry->replays = request->replays;
    inquiry->checker = devices_checker(request->devices);
    if (inquiry->device)
        inquiry->row = reproducing_row(request->replays, inquiry->device);
}

/* A capture often knows only a window of launches. A replay narrows that, unless it hangs. */
static void find_exact_launch(struct inquiry *inquiry)
{
    const struct fault *fault = inquiry->fault;
    if (!inquiry->row || !fault->earliest_call_number || fault->during_exit ||
        fault->kind == FAULT_HANG)
        return;

    announce(inquiry, "finding the launch that faults");
    SCOPED(play_result) telling = {0};
    struct replay_request request = {.report = inquiry->report};
    SCOPED(replay) replay = replay_on_device(&request, inquiry->device, &telling);

    const struct call *launch = trace_call(inquiry->trace, telling.fault.call_number);
    if (replay.outcome == OUTCOME_REPRODUCED && launch && call_is(launch, TRAIT_LAUNCH))
        inquiry_set_call(inquiry, launch);
}

static struct inquiry inquiry_for(const struct diagnosis_request *request)
{
    struct inquiry inquiry = inquiry_new(request->report);
    inquiry.listener = request->listener;
    if (request->devices && request->replays)
        choose_devices(&inquiry, request);
    return inquiry;
}

static char *site_of(const struct inquiry *inquiry)
{
    const struct diagnosis *diagnosis = &inquiry->diagnosis;
    if (!is_about_launch(inquiry) || (!diagnosis->line && !inquiry->memory))
        return NULL;

    SCOPED(kernel_declaration) kernel = {0};
    kernel_declaration_find(inquiry->outline.source.text, inquiry->launch.name, &kernel);
    return g_strdup_printf("%s|%s|%d|%s|%s", diagnosis->rule, inquiry->launch.name, diagnosis->line,
                           inquiry->memory ?: "", kernel.digest ?: "");
}

struct diagnosis diagnose(const struct diagnosis_request *request)
{
    SCOPED(inquiry) inquiry = inquiry_for(request);
    find_exact_launch(&inquiry);

    size_t rule = 0;
    while (!rules[rule].apply(&inquiry))
        rule++;

    inquiry.diagnosis.rule = g_strdelimit(g_strdup(rules[rule].name), "_", '-');
    inquiry.diagnosis.blame = assign_blame(&inquiry);
    inquiry.diagnosis.site = site_of(&inquiry);
    inquiry.diagnosis.call_number = inquiry.call ? inquiry.call->began : 0;
    return TAKE(inquiry.diagnosis);
}

bool diagnose_further(const struct diagnosis_request *request, struct diagnosis *diagnosis)
{
    SCOPED(inquiry) inquiry = inquiry_for(request);
    if (diagnosis->call_number)
        inquiry_set_call(&inquiry, trace_call(inquiry.trace, diagnosis->call_number));
    return run_next_experiment(&inquiry, diagnosis);
}

const char *diagnose_misuse(const struct report *report)
{
    SCOPED(inquiry) inquiry = inquiry_new(report);
    for (size_t i = 0; rules[i].apply != FIRST_RULE_THAT_RUNS; i++) {
        if (rules[i].apply(&inquiry))
            return inquiry.verdict == VERDICT_VIOLATION ? rules[i].name : NULL;
    }
    return NULL;
}
