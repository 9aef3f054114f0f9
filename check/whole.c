#include "check/whole.h"

#include "core/edit/changes.h"
#include "core/edit/isolate.h"
#include "diagnosis/checker/launch_check.h"
#include "diagnosis/checker/launch_parts.h"
#include "runner/apis/checker.h"
#include "runner/devices/shared_builds.h"

enum {
    USUAL_SECONDS = 120,
    MOST_INPUT_BYTES = 512 << 20,
};

static struct replay_result replay(const struct whole_check *check, const struct trace *trace,
                                   const struct device *device, struct replay_options options)
{
    options.trusted = check->run->trusted;
    options.forgives = true;
    options.skip_stack = true;
    options.contents_limit = options.contents_limit ?: MOST_INPUT_BYTES;
    options.time_limit = check->patience > 0 ? check->patience : USUAL_SECONDS;
    options.hang_timeout = options.time_limit;

    struct replay_result result = {0};
    AUTO(error) error = replay_once(trace, device, &options, &result);
    return error ? (struct replay_result){ENDING_UNSUPPORTED, .detail = g_strdup(error->message)}
                 : result;
}

static void add_violations(const struct whole_check *check, const struct trace *trace,
                           const struct call *launch, const struct fault_list *violations)
{
    FOR_EACH (violation, *violations)
        finding_list_add(
            &check->result->findings,
            finding_report(check->run, trace, launch->began, violation, &check->checker->info));
}

static void count_launch(const struct whole_check *check, const struct call *call, uint64_t times)
{
    SCOPED(launch) launch = {0};
    model_launch(check->plan->model, call, &launch);
    check->result->coverage.sampled += times;
    check->result->coverage.items_checked += times * launch_count_items(&launch);
}

/* ---- The one replay */

static struct trace *trace_up_to(const struct trace *trace, const struct call *launch)
{
    g_autofree bool *keep = g_new(bool, trace->calls.count);
    for (size_t i = 0; i < trace->calls.count; i++)
        keep[i] = trace->calls.items[i]->began <= launch->began;

    struct trace *part = trace_copy(trace);
    trace_keep_calls(part, keep);
    trace_add_finish(part, launch);
    return part;
}

/* From a replay that has read its inputs; or NULL. */
static struct trace *launch_with_inputs(const struct whole_check *check, const struct call *launch,
                                        const struct replay_result *inputs)
{
    const struct model *model = check->plan->model;
    const struct call_snapshot *read = replay_snapshot(inputs, launch->began);
    SCOPED(id_list) memory = model_device_memory(model, launch);
    FOR_EACH (id, memory) {
        if (model_is_live(model, *id, launch->began) && !(read && contents_of(&read->before, *id)))
            return NULL;
    }

    struct snapshot before = {inputs->placements, read ? read->before : (struct contents_list){0}};
    return trace_of_launch(check->run->trace, launch->began, &before);
}

/* A launch that ends the replay has left no number. */
static uint64_t launch_number(const struct replay_result *result, size_t index)
{
    return result->checker_findings.items[index].call_number ?: result->call_number;
}

static void take_findings(const struct whole_check *check, const struct replay_result *result,
                          const struct call *call, const struct replay_result *inputs)
{
    SCOPED(launch) launch = {0};
    if (!model_launch(check->plan->model, call, &launch) ||
        g_hash_table_contains(check->plan->unfaithful, call))
        return;

    struct replay_result own = {0};
    for (size_t i = 0; i < result->checker_findings.count; i++) {
        if (launch_number(result, i) == call->began)
            *list_add(&own.checker_findings) = result->checker_findings.items[i];
    }

    g_autofree struct checker_finding *borrowed = own.checker_findings.items;
    SCOPED(fault_list) violations = violations_of(&launch, &(struct launch_part){0}, &own);
    AUTO(trace) trace =
        launch_with_inputs(check, call, inputs) ?: trace_up_to(check->run->trace, call);
    add_violations(check, trace, call, &violations);
}

/* A second replay reads the inputs of the launches that they are about. */
static void take_all_findings(const struct whole_check *check, const struct replay_result *result)
{
    const struct trace *trace = check->run->trace;
    struct snapshot_request_list requests = {0};
    for (size_t i = 0; i < result->checker_findings.count; i++) {
        uint64_t number = launch_number(result, i);
        if (trace_call(trace, number) &&
            (requests.count == 0 || requests.items[requests.count - 1].number < number))
            *list_add(&requests) = (struct snapshot_request){number, .reads_before = true};
    }

    g_autofree struct snapshot_request *items = requests.items;
    if (!items)
        return;

    AUTO(trace) part =
        trace_up_to(trace, trace_call(trace, requests.items[requests.count - 1].number));
    SCOPED(replay_result) inputs =
        replay(check, part, check->checker, (struct replay_options){.snapshots = requests});
    FOR_EACH (request, requests)
        take_findings(check, result, trace_call(trace, request->number), &inputs);
}

/* The number of the first call that the checker has not got through, or UINT64_MAX. */
static uint64_t check_in_one_replay(const struct whole_check *check, char **obstacle)
{
    const struct trace *trace = check->run->trace;
    SCOPED(replay_result) result =
        replay(check, trace, check->checker,
               (struct replay_options){.checks_races = true, .finish_from = 1});
    take_all_findings(check, &result);

    uint64_t end = result.ending == ENDING_FINISHED ? UINT64_MAX : result.call_number;
    FOR_EACH (call, trace->calls) {
        if (call_has(*call, EFFECT_LAUNCH) && (*call)->status == 0 && (*call)->began < end &&
            !g_hash_table_contains(check->plan->unfaithful, *call))
            count_launch(check, *call, 1 + (*call)->repeats);
    }

    if (result.left_out.count > 0) {
        g_autofree char *names = string_list_in_prose(&result.left_out);
        coverage_add_gap(&check->result->coverage, NULL,
                         "what follows from %s, which cannot be replayed", names);
    }
    if (result.ending == ENDING_UNSUPPORTED)
        *obstacle = g_strdup_printf("%s %s", check->checker->name, result.detail);
    else if (result.ending != ENDING_FINISHED)
        *obstacle = g_strdup_printf("the replay ended there: %s", result.detail ?: "it failed");
    return end;
}

/* ---- The launches after it */

static void check_alone(const struct whole_check *check, struct launch_checker *checker,
                        const struct call *call, const struct replay_result *real)
{
    const char *name = call_kernel_name(check->run->trace, call);
    AUTO(trace) alone = launch_with_inputs(check, call, real);
    if (!alone)
        return coverage_add_gap(&check->result->coverage, name,
                                "launches whose inputs could not be read");

    trace_edit_call(alone, trace_call_index(alone, call->began))->repeats = 0;
    SCOPED(launch_verdict) verdict = check_launch(checker, alone, call->began, 0);
    add_violations(check, alone, call, &verdict.violations);
    if (verdict.items_checked > 0)
        count_launch(check, call, 1);
    FOR_EACH (gap, verdict.gaps)
        coverage_add_gap(&check->result->coverage, name, "%s", *gap);
}

static void check_distinct_from(const struct whole_check *check, uint64_t first)
{
    struct replay_options options = {.contents_limit = 4 * (uint64_t)MOST_INPUT_BYTES};
    FOR_EACH (planned, check->plan->launches) {
        if (planned->call->began > first && planned->novelty != NEW_VALUES &&
            api_checkers[check->checker->api]->has_code(check->plan->model, planned->call))
            *list_add(&options.snapshots) =
                (struct snapshot_request){planned->call->began, .reads_before = true};
    }

    g_autofree struct snapshot_request *requests = options.snapshots.items;
    if (!requests)
        return;

    SCOPED(replay_result) real = replay(check, check->run->trace, check->real, options);
    AUTO(launch_checker) checker = launch_checker_new(check->checker, check->run->trusted);
    if (check->patience > 0)
        launch_checker_set_patience(checker, check->patience);
    FOR_EACH (request, options.snapshots)
        check_alone(check, checker, trace_call(check->run->trace, request->number), &real);
}

void check_whole(const struct whole_check *check)
{
    struct coverage *coverage = &check->result->coverage;
    AUTO(shared_builds) builds = shared_builds_open(&(struct report){.fault.place = PLACE_KERNEL});
    g_autofree char *obstacle = NULL;
    uint64_t end = check_in_one_replay(check, &obstacle);
    if (!obstacle)
        return;

    const struct call *call = trace_call(check->run->trace, end);
    const char *name =
        call ? call_kernel_name(check->run->trace, call) ?: call_api(call)->name : "the start";
    coverage->is_cut_short = true;

    /* A C++ kernel's name may fill lines, so it is given once. */
    g_autofree char *start = strstr(obstacle, name) ? g_strdup("after the replay stopped")
                                                    : g_strdup_printf("from %s on", name);
    coverage_add_gap(coverage, NULL, "%s %s, as %s",
                     check->real ? "repeated launches, and kernels with no code to check," : "all",
                     start, obstacle);
    if (check->real)
        check_distinct_from(check, end);
}
