#include "check/guards.h"

#include <inttypes.h>

#include "check/alone.h"
#include "core/edit/changes.h"
#include "diagnosis/context/context.h"
#include "runner/outcome.h"

enum {
    MOST_ROUNDS = 24,       /* on each side: one more for each fault */
    PATIENCE_SECONDS = 600, /* for one call */
    NEAR_GUARD = 1 << 20,   /* bytes */
};

void guard_run_clear(struct guard_run *run)
{
    FOR_EACH (fault, run->faults)
        fault_clear(&fault->violation);
    g_free(run->faults.items);
    g_clear_pointer(&run->roomy, g_hash_table_unref);
    warm_worker_free(run->worker);
}

static bool has_guards(const struct guard_run *run)
{
    return device_is_processor(run->device) && !device_is_checker(run->device);
}

struct replay_result guard_run_replay(struct guard_run *run, const struct trace *trace,
                                      struct replay_options options)
{
    options.trusted = run->report->trusted;
    options.stack_limit = run->report->host.stack_limit;
    options.guard_buffers = has_guards(run);
    options.finish_from = 1;
    options.hang_timeout =
        run->report->fault.kind == FAULT_HANG ? EXPECTED_HANG_TIMEOUT : PATIENCE_SECONDS;
    options.time_limit = G_MAXINT;

    /* The program has just built its kernels, which often takes longer than running them. */
    g_autofree char *cache = device_replay(run->device)->user_cache_setting();
    const char *const settings[] = {cache, NULL};
    options.environment = options.trusted ? settings : NULL;
    if (!options.trusted && !run->worker)
        run->worker = warm_worker_new(run->device);

    struct replay_result result = {0};
    AUTO(error) error = run->worker ? warm_worker_replay(run->worker, trace, &options, &result)
                                    : replay_once(trace, run->device, &options, &result);
    if (error)
        result = (struct replay_result){ENDING_UNSUPPORTED, .detail = g_strdup(error->message)};
    return result;
}

/* ---- Faults */

static const struct call *faulting_launch(const struct guard_run *run,
                                          const struct replay_result *result)
{
    const struct call *call = trace_call(run->plan->trace, result->fault.call_number);
    bool is_access = result->ending == ENDING_FAULT && fault_may_be_stray_access(&result->fault);
    return is_access && call && call_has(call, EFFECT_LAUNCH) ? call : NULL;
}

static void add_fault(struct guard_run *run, const struct call *launch,
                      const struct replay_result *result)
{
    struct fault seen = replay_guard_violation(result);
    seen.kind = FAULT_VIOLATION;
    seen.place = PLACE_KERNEL;
    seen.violation.kind = VIOLATION_BAD_ACCESS;

    FOR_EACH (known, run->faults) {
        if (known->launch == launch && known->violation.violation.object == seen.violation.object)
            return;
    }
    if (!g_hash_table_contains(run->plan->unfaithful, launch))
        *list_add(&run->faults) = (struct guard_fault){launch, fault_copy(&seen), false};
}

/* Whether that gave room to any more. */
static bool add_room(struct guard_run *run, const struct call *launch, int argument)
{
    size_t before = g_hash_table_size(run->roomy);
    const struct trace *trace = run->plan->trace;
    FOR_EACH (call, trace->calls) {
        if (!call_has(*call, EFFECT_LAUNCH) ||
            g_strcmp0(call_kernel_name(trace, *call), call_kernel_name(trace, launch)) != 0)
            continue;

        SCOPED(access_list) accesses = model_accesses(run->plan->model, *call);
        FOR_EACH (access, accesses) {
            if (argument == API_NONE || access->argument == argument)
                g_hash_table_add(run->roomy, GUINT_TO_POINTER(access->whole));
        }
    }
    return g_hash_table_size(run->roomy) > before;
}

/* The index of the argument that is this buffer or a part of it, or API_NONE. */
static int argument_with(const struct guard_run *run, const struct call *launch, uint32_t buffer)
{
    SCOPED(access_list) accesses = model_accesses(run->plan->model, launch);
    FOR_EACH (access, accesses) {
        if (access->object == buffer || access->whole == buffer)
            return access->argument;
    }
    return API_NONE;
}

/*
 * A buffer that ends at its guard may start less aligned than any driver would leave it. So a fault
 * at no guard counts only once it has come with room too, which aligns the buffers.
 */
static bool get_past_fault(struct guard_run *run, const struct call *launch,
                           const struct replay_result *result)
{
    launch_plan_include(run->plan, launch);
    const struct placement *hit = replay_guard_hit(result);
    bool goes_on = add_room(run, launch, argument_with(run, launch, hit ? hit->object : 0));
    if (!goes_on || hit)
        add_fault(run, launch, result);
    return goes_on;
}

/* ---- Rounds */

static struct snapshot_request_list missing_inputs(const struct launch_plan *plan)
{
    struct snapshot_request_list requests = {0};
    FOR_EACH (launch, plan->launches) {
        if (!launch->has_inputs)
            *list_add(&requests) =
                (struct snapshot_request){.number = launch->call->began, .reads_before = true};
    }
    return requests;
}

static void take_inputs(struct launch_plan *plan, const struct replay_result *result)
{
    FOR_EACH (launch, plan->launches) {
        const struct call_snapshot *snapshot = replay_snapshot(result, launch->call->began);
        SCOPED(id_list) needed = model_device_memory(plan->model, launch->call);
        launch->has_inputs |= needed.count == 0;
        if (launch->has_inputs || !snapshot || snapshot->before.count < needed.count)
            continue;

        launch->has_inputs = true;
        FOR_EACH (contents, snapshot->before)
            *list_add(&launch->inputs) =
                (struct contents){contents->object, g_bytes_ref(contents->bytes)};
    }
}

static struct replay_result replay_round(struct guard_run *run, const struct trace *trace,
                                         bool guards_starts)
{
    unsigned count = 0;
    g_autofree void **ids = g_hash_table_get_keys_as_array(run->roomy, &count);
    g_autofree uint32_t *roomy = g_new0(uint32_t, count + 1);
    for (unsigned i = 0; i < count; i++)
        roomy[i] = GPOINTER_TO_UINT(ids[i]);

    struct replay_options options = {
        .guards_starts = guards_starts,
        .roomy_buffers = roomy,
        .snapshots = missing_inputs(run->plan),
    };
    struct replay_result result = guard_run_replay(run, trace, options);
    g_free(options.snapshots.items);
    take_inputs(run->plan, &result);
    return result;
}

/* Buffers of other times may have had the same pages. */
static void keep_own_guards(const struct guard_run *run, const struct call *launch,
                            struct replay_result *result)
{
    SCOPED(id_list) own = model_device_memory(run->plan->model, launch);
    FOR_EACH (placement, result->placements)
        placement->guarded &= id_list_has(&own, placement->object);
}

/* The last replay of one side. */
static struct replay_result guard_side(struct guard_run *run, const struct trace *trace,
                                       bool guards_starts)
{
    for (int round = 1;; round++) {
        SCOPED(replay_result) result = replay_round(run, trace, guards_starts);
        const struct call *launch = faulting_launch(run, &result);
        if (launch)
            keep_own_guards(run, launch, &result);
        if (!launch || !get_past_fault(run, launch, &result) || round == MOST_ROUNDS)
            return TAKE(result);
    }
}

/* ---- What was covered */

static bool uses_shared_memory(const struct guard_run *run, const struct call *launch)
{
    SCOPED(id_list) memory = model_device_memory(run->plan->model, launch);
    FOR_EACH (id, memory) {
        if (trace_object_kind(run->plan->trace, *id) == OBJECT_SVM)
            return true;
    }
    return false;
}

bool guard_run_missed(const struct guard_run *run, const struct call *launch)
{
    SCOPED(access_list) accesses = model_accesses(run->plan->model, launch);
    FOR_EACH (access, accesses) {
        if (is_sub_buffer(run->plan->model, access->object) ||
            g_hash_table_contains(run->roomy, GUINT_TO_POINTER(access->whole)))
            return has_guards(run);
    }
    return false;
}

static void count_launches(struct guard_run *run, const struct replay_result *last)
{
    const struct trace *trace = run->plan->trace;
    for (size_t i = 0; i < MIN(trace->calls.count, last->calls.count); i++) {
        const struct call *call = trace->calls.items[i];
        if (!call_has(call, EFFECT_LAUNCH) || call->status != 0 || !last->calls.items[i].began ||
            g_hash_table_contains(run->plan->unfaithful, call))
            continue;

        if (uses_shared_memory(run, call))
            coverage_add_gap(run->coverage, call_kernel_name(trace, call),
                             "launches on shared virtual memory");
        else if (!guard_run_missed(run, call))
            run->coverage->guarded += has_guards(run) ? 1 + call->repeats : 0;
    }
}

static void note_ending(struct guard_run *run, const struct replay_result *last)
{
    if (last->left_out.count > 0) {
        g_autofree char *names = string_list_in_prose(&last->left_out);
        coverage_add_gap(run->coverage, NULL, "%s, which cannot be replayed", names);
    }
    if (last->ending == ENDING_FINISHED)
        return;

    run->coverage->is_cut_short = true;
    coverage_add_gap(run->coverage, NULL,
                     "what follows call %" PRIu64 ", where the replay on %s ended (%s)",
                     last->call_number, run->device->name, last->detail ?: "for no stated reason");
}

void guard_run_whole(struct guard_run *run)
{
    run->roomy = g_hash_table_new(NULL, NULL);
    AUTO(trace) trace = trace_copy(run->plan->trace);

    /* Inputs are read best with no other thread at work, but one may have to signal another. */
    if (!has_call(trace, EFFECT_SIGNAL))
        trace_use_one_thread(trace);

    SCOPED(replay_result) last = guard_side(run, trace, false);
    note_ending(run, &last);
    if (has_guards(run)) {
        SCOPED(replay_result) other = guard_side(run, trace, true);
        if (last.ending == ENDING_FINISHED)
            note_ending(run, &other);
    } else {
        coverage_add_gap(run->coverage, NULL,
                         "guard pages, which need a driver for the processor, such as PoCL");
    }
    count_launches(run, &last);
}

void guard_run_alone(struct guard_run *run, const struct trace *alone, const struct call *launch)
{
    bool is_covered = true;
    for (int guards_starts = 0; guards_starts <= 1; guards_starts++) {
        SCOPED(replay_result) result =
            guard_run_replay(run, alone, (struct replay_options){.guards_starts = guards_starts});
        if (replay_guard_hit(&result) && faulting_launch(run, &result))
            add_fault(run, launch, &result);
        else
            is_covered &= result.ending == ENDING_FINISHED;
    }
    run->coverage->guarded += is_covered;
}

void guard_run_note_explained(struct guard_run *run, const struct call *launch,
                              const struct violation *violation)
{
    if (violation->kind != VIOLATION_BAD_ACCESS)
        return;

    int argument = argument_with(run, launch, violation->object);
    FOR_EACH (fault, run->faults) {
        const struct violation *seen = &fault->violation.violation;
        int own = argument_with(run, fault->launch, seen->object);
        bool is_far =
            seen->offset < -NEAR_GUARD ||
            seen->offset > (int64_t)model_object(run->plan->model, seen->object)->size + NEAR_GUARD;
        bool is_same_kernel = call_value(fault->launch, MEANS_KERNEL)->object ==
                              call_value(launch, MEANS_KERNEL)->object;

        /* A far address may meet the guard of any buffer. */
        fault->is_explained |= (fault->launch == launch && (own == API_NONE || is_far)) ||
                               (is_same_kernel && own != API_NONE && own == argument);
    }
}
