#include "compare/runs.h"

#include "core/edit/dependence.h"
#include "core/edit/shared_memory.h"
#include "diagnosis/checker/launch_parts.h"
#include "runner/apis/checker.h"

enum {
    /* The checker is some thousand times slower than a driver. */
    CHECKER_ITEMS = 1 << 19,
    SPARE_CHECKER_SECONDS = 15, /* for a run, where other devices give a second result */
    CHECKER_PARTS = 2, /* launches of one kernel, in a batch, of which it runs some groups */
};

static const char too_slow[] = "it takes too long";

static struct replay_options options_for(const struct session *session)
{
    const struct report *report = session->request->report;
    return (struct replay_options){
        .trusted = report->trusted,
        .stack_limit = report->host.stack_limit,
        .contents_limit = UINT64_MAX,
        .lifts_limits = true,
        .forgives = true,
        .fills_stacks = true,
        .skip_stack = true,
        .cancel = session->request->cancel,
    };
}

static char *replay_for_snapshots(const struct trace *trace, const struct device *device,
                                  const struct replay_options *options,
                                  struct replay_result *result)
{
    AUTO(error) error = replay_once(trace, device, options, result);
    if (error)
        return g_strdup(error->message);
    if (result->ending == ENDING_TIMED_OUT)
        return g_strdup(too_slow);

    if (checker_gave_up(&result->checker_findings)) {
        replay_result_clear(result);
        return g_strdup("the checker cannot run it");
    }
    return result->ending == ENDING_FINISHED ? NULL : g_strdup(result->detail ?: "it failed");
}

/* Most of what a launch may write is as it was, or as on the reference device. */
static struct results results_from(const struct compared_launch *launch,
                                   const struct call_snapshot *snapshot, enum extent extent)
{
    struct results results = {0};
    if (!snapshot || snapshot->after.count != launch->outputs.count)
        return results;

    results.extent = extent;
    FOR_EACH (contents, snapshot->after) {
        GBytes *known = contents_of(&launch->results[REFERENCE].after, contents->object)
                            ?: contents_of(&launch->before, contents->object);
        GBytes *kept = known && g_bytes_equal(known, contents->bytes) ? known : contents->bytes;
        *list_add(&results.after) = (struct contents){contents->object, g_bytes_ref(kept)};
    }
    return results;
}

static struct trace *trace_up_to(const struct trace *trace, uint64_t number)
{
    g_autofree bool *keep = g_new0(bool, trace->calls.count + 1);
    for (size_t i = 0; i < trace->calls.count; i++)
        keep[i] = trace->calls.items[i]->began <= number;

    struct trace *part = trace_copy(trace);
    trace_keep_calls(part, keep);
    return part;
}

/* ---- On the reference device */

/* Where all memory has one space of addresses, most of it gets the application's in every replay.
 */
static struct placement_list moved_placements(const struct batch *batch)
{
    const struct trace *trace = batch->session->trace;
    struct placement_list moved = {0};
    FOR_EACH (placement, batch->placements) {
        const struct object *object = trace_object(trace, placement->object);
        if (!api_models[trace_api(trace)]->has_one_address_space ||
            (object && object->kind == OBJECT_SVM && object->address != placement->address))
            *list_add(&moved) = *placement;
    }
    return moved;
}

static const char *obstacle_to(const struct batch *batch, const struct compared_launch *launch,
                               const struct call_snapshot *snapshot)
{
    const struct model *model = batch->session->model;
    const struct call *call = launch->launch.call;
    if (call->callback || model_has_unset_events(model, call->began))
        return "it is launched in a callback, or while a user event is unset";

    SCOPED(id_list) reached = model_device_memory(model, call);
    if (!snapshot || snapshot->before.count != reached.count)
        return "its memory could not be read";

    bool has_shared_memory = false;
    FOR_EACH (id, reached)
        has_shared_memory |= trace_object_kind(model->trace, *id) == OBJECT_SVM;

    struct snapshot memory = {.placements = moved_placements(batch)};
    g_autofree struct placement *placements = memory.placements.items;
    for (size_t i = 0; has_shared_memory && i < snapshot->before.count; i++) {
        GBytes *after = contents_of(&snapshot->after, snapshot->before.items[i].object);
        if (contents_hold_pointers(&memory, snapshot->before.items[i].bytes) ||
            (after && contents_hold_pointers(&memory, after)))
            return "its memory holds pointers, which differ from run to run";
    }
    return NULL;
}

static void take_reference(struct batch *batch, struct compared_launch *launch,
                           const struct replay_result *result, bool has_ended_early)
{
    const struct call_snapshot *snapshot = replay_snapshot(result, launch->launch.call->began);
    if (!snapshot && has_ended_early)
        return;

    const char *obstacle = obstacle_to(batch, launch, snapshot);
    if (obstacle) {
        session_add_gap(batch->session, "Kernel %s was left out where %s.", launch->launch.name,
                        obstacle);
        return;
    }

    FOR_EACH (contents, snapshot->before)
        *list_add(&launch->before) =
            (struct contents){contents->object, g_bytes_ref(contents->bytes)};
    launch->results[REFERENCE] = results_from(launch, snapshot, EXTENT_WHOLE);
}

bool batch_run_reference(struct batch *batch)
{
    struct session *session = batch->session;
    struct replay_options options = options_for(session);
    FOR_EACH (launch, batch->launches)
        *list_add(&options.snapshots) = (struct snapshot_request){
            launch->launch.call->began, .reads_before = true, .outputs = launch->outputs};

    /* The checker may be what the application ran on, and then it has shown that it can. */
    const struct party *party = &session->parties.items[REFERENCE];
    options.time_limit = device_is_checker(party->device) ? G_MAXDOUBLE : 0;

    /* The program has just built its kernels, which often takes longer than running them. */
    const struct api_replay *replay = device_replay(party->device);
    g_autofree char *cache = replay->user_cache_setting ? replay->user_cache_setting() : NULL;
    const char *const settings[] = {cache, NULL};
    if (options.trusted && device_has_driver(party->device, &session->request->report->device))
        options.environment = settings;

    const struct compared_launch *last = &batch->launches.items[batch->launches.count - 1];
    AUTO(trace) part = trace_up_to(session->trace, last->launch.call->began);
    SCOPED(replay_result) result = {0};
    g_autofree char *failure = replay_for_snapshots(part, party->device, &options, &result);
    g_free(options.snapshots.items);
    if (failure)
        session_add_gap(session, "The replay on %s ended early: %s.", party->name, failure);

    batch->placements = TAKE(result.placements);
    FOR_EACH (launch, batch->launches)
        take_reference(batch, launch, &result, failure != NULL);
    return !failure;
}

/* ---- From the reference's inputs */

static struct trace *trace_of_chosen(const struct trace *trace,
                                     const struct snapshot_request_list *requests)
{
    g_autofree bool *needed = g_new0(bool, trace->calls.count + 1);
    FOR_EACH (request, *requests)
        needed[trace_call_index(trace, request->number)] = true;
    trace_mark_needed_calls(trace, needed);

    struct trace *part = trace_with_calls(trace, needed);
    for (size_t i = 0; i < part->calls.count; i++) {
        if (part->calls.items[i]->repeats && call_has(part->calls.items[i], EFFECT_LAUNCH))
            trace_edit_call(part, i)->repeats = 0;
    }
    return part;
}

static struct snapshot_request_list requests_for(const struct batch *batch,
                                                 const struct launch_run *run)
{
    struct snapshot_request_list requests = {0};
    for (size_t i = 0; i < batch->launches.count; i++) {
        const struct compared_launch *launch = &batch->launches.items[i];
        if (!run->is_chosen[i])
            continue;

        struct snapshot_request *request = list_add(&requests);
        request->number = launch->launch.call->began;
        request->outputs = launch->outputs;
        if (!run->is_whole_trace)
            request->inputs = run->inputs ? run->inputs[i] : launch->before;
    }
    return requests;
}

char *batch_run(const struct batch *batch, const struct launch_run *run, struct results *results)
{
    struct replay_options options = options_for(batch->session);
    options.build_options = run->build_options;
    if (device_is_checker(run->device) && batch->session->request->devices->devices.count > 2)
        options.time_limit = SPARE_CHECKER_SECONDS;
    options.part.is_ends = run->is_some_groups;
    options.snapshots = requests_for(batch, run);
    g_autofree struct snapshot_request *requests = options.snapshots.items;
    if (!requests)
        return NULL;

    AUTO(trace) part = run->is_whole_trace
                           ? trace_up_to(run->trace, requests[options.snapshots.count - 1].number)
                           : trace_of_chosen(run->trace, &options.snapshots);
    SCOPED(replay_result) result = {0};
    char *failure = replay_for_snapshots(part, run->device, &options, &result);
    if (run->has_faulted && result.ending == ENDING_FAULT && !device_is_checker(run->device))
        *run->has_faulted = true;

    for (size_t i = 0; i < batch->launches.count; i++) {
        const struct compared_launch *launch = &batch->launches.items[i];
        if (run->is_chosen[i])
            results[i] = results_from(launch, replay_snapshot(&result, launch->launch.call->began),
                                      run->is_some_groups ? EXTENT_SOME_GROUPS : EXTENT_WHOLE);
    }
    return failure;
}

/* ---- On another device */

/* Takes the launches that gave results off `is_chosen`. */
static char *run_chosen(struct batch *batch, size_t party, bool *is_chosen, bool is_some_groups)
{
    struct launch_run run = {
        .trace = batch->session->trace,
        .device = batch->session->parties.items[party].device,
        .is_chosen = is_chosen,
        .is_some_groups = is_some_groups,
        .has_faulted = &batch->session->has_faulted,
    };
    g_autofree struct results *results = g_new0(struct results, batch->launches.count);
    char *failure = batch_run(batch, &run, results);

    for (size_t i = 0; i < batch->launches.count; i++) {
        if (results[i].extent != EXTENT_NONE) {
            batch->launches.items[i].results[party] = results[i];
            is_chosen[i] = false;
        }
    }
    return failure;
}

static bool are_of_one_kernel(const struct launch *first, const struct launch *second)
{
    return strcmp(first->name, second->name) == 0;
}

/* One kernel that a device cannot build or run must not cost the others. False if time ran out. */
static bool run_all_that_can(struct batch *batch, size_t party, bool *is_chosen,
                             bool is_some_groups)
{
    g_autofree char *first_failure = run_chosen(batch, party, is_chosen, is_some_groups);
    if (g_strcmp0(first_failure, too_slow) == 0)
        return false;

    const struct compared_launch *launches = batch->launches.items;
    for (size_t first = 0; first < batch->launches.count; first++) {
        if (!is_chosen[first])
            continue;

        g_autofree bool *is_alike = g_new0(bool, batch->launches.count);
        for (size_t i = first; i < batch->launches.count; i++) {
            is_alike[i] =
                is_chosen[i] && are_of_one_kernel(&launches[i].launch, &launches[first].launch);
            is_chosen[i] &= !is_alike[i];
        }

        g_autofree char *failure = run_chosen(batch, party, is_alike, is_some_groups);
        if (failure)
            session_add_gap(batch->session, "Kernel %s did not run on %s: %s.",
                            launches[first].launch.name, batch->session->parties.items[party].name,
                            failure);
    }
    return true;
}

/* Of those that are left to do. */
static void choose_parts(struct batch *batch, size_t party, bool *is_chosen)
{
    struct session *session = batch->session;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < batch->launches.count; i++) {
        const struct launch *launch = &batch->launches.items[i].launch;
        if (!is_chosen[i])
            continue;

        session_add_gap(session, "On %s, which is slow, only part of the work was run.",
                        session->parties.items[party].name);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, launch->name));
        is_chosen[i] =
            count < CHECKER_PARTS && !session_latitude(session, launch->kernel)->has_atomics;
        g_hash_table_insert(counts, (char *)launch->name, GUINT_TO_POINTER(count + 1));
    }
}

static bool run_on_checker(struct batch *batch, size_t party, bool *is_chosen)
{
    struct session *session = batch->session;
    g_autofree bool *is_small = g_new0(bool, batch->launches.count);
    for (size_t i = 0; i < batch->launches.count; i++) {
        uint64_t items = launch_count_items(&batch->launches.items[i].launch);
        is_small[i] = is_chosen[i] && items <= CHECKER_ITEMS - session->checker_items;
        is_chosen[i] &= !is_small[i];
        session->checker_items += is_small[i] ? items : 0;
    }

    if (!run_all_that_can(batch, party, is_small, false)) {
        session->checker_items = CHECKER_ITEMS;
        for (size_t i = 0; i < batch->launches.count; i++)
            is_chosen[i] |= is_small[i];
    }
    choose_parts(batch, party, is_chosen);
    return run_all_that_can(batch, party, is_chosen, true);
}

static bool has_code_for(struct session *session, const struct party *party,
                         const struct launch *launch)
{
    const struct api_checker *checker = api_checkers[party->device->api];
    if (!device_is_checker(party->device) || !checker->has_code ||
        checker->has_code(session->model, launch->call))
        return true;

    session_add_gap(session, "Kernels that came only as binaries did not run on %s.", party->name);
    return false;
}

void batch_run_on(struct batch *batch, size_t index)
{
    struct party *party = &batch->session->parties.items[index];
    g_autofree bool *is_chosen = g_new0(bool, batch->launches.count);
    for (size_t i = 0; i < batch->launches.count; i++)
        is_chosen[i] = batch->launches.items[i].results[REFERENCE].extent != EXTENT_NONE &&
                       has_code_for(batch->session, party, &batch->launches.items[i].launch);

    party->is_too_slow =
        device_is_checker(party->device) && !api_checkers[party->device->api]->faults_like_a_device
            ? !run_on_checker(batch, index, is_chosen)
            : !run_all_that_can(batch, index, is_chosen, false);
    if (party->is_too_slow)
        session_add_gap(batch->session, "The replay on %s ran out of time.", party->name);
}
