#include "diagnosis/runs/narrow.h"

#include <inttypes.h>

#include "core/edit/isolate.h"
#include "core/edit/ranges.h"
#include "diagnosis/runs/trials.h"

enum {
    MOST_SECONDS = 600
};

struct search {
    struct diagnosis_context *context;
    struct trace *trace;
};

void part_clear(struct part *part)
{
    g_clear_pointer(&part->trace, trace_free);
}

const struct replay_result *contents_before_in(struct diagnosis_context *context,
                                               const struct trace *trace, const char *remark,
                                               const struct call *call)
{
    struct replay_options options = plain_options(context);
    options.read_before = call->began;

    /* Not on the checker, whose results may differ in just the way that makes the fault. */
    const char *step =
        phrase(context, "reading the buffers before call %" PRIu64 "%s", call->began, remark);
    const struct replay_result *result =
        warm_replay_step(context, step, trace, context->device, &options);
    return result && result->ending == ENDING_FINISHED ? result : NULL;
}

const struct replay_result *contents_before(struct diagnosis_context *context,
                                            const struct call *call)
{
    return contents_before_in(context, context->replayed, "", call);
}

bool launch_needs_group(const struct diagnosis_context *context)
{
    return kernel_uses(context->reader, context->launch.kernel) & (USES_BARRIER | USES_FIXED_GROUP);
}

static bool can_split(const struct diagnosis_context *context)
{
    const struct launch *launch = &context->launch;
    return launch->program == model_object(context->model, launch->kernel)->parent &&
           !(kernel_uses(context->reader, launch->kernel) & USES_LINEAR_IDS) &&
           launch_can_split(launch);
}

/* A copy in which the launch at fault may be given any part of its range. */
static struct trace *copy_for_parts(const struct diagnosis_context *context,
                                    const struct trace *trace)
{
    struct trace *copy = trace_copy(trace);
    trace_keep_range_ids(copy, &context->launch, context->launch.program);
    return copy;
}

static void set_range(const struct launch *launch, struct trace *trace, const struct range *range)
{
    launch_set_range(trace_edit_call(trace, trace_call_index(trace, launch->call->began)), range);
}

static uint64_t count_items(const struct range *range, int dimensions)
{
    uint64_t count = 1;
    for (int i = 0; i < dimensions; i++)
        count *= range->global[i];
    return count;
}

/* The launch at fault by itself, on the contents that it had; or NULL. */
static struct trace *isolate(struct diagnosis_context *context, const struct replay_result *before)
{
    return trace_of_launch(context->replayed, context->call->began,
                           &(struct snapshot){before->placements, before->contents});
}

static bool range_faults(struct search *search, const struct range *range)
{
    struct diagnosis_context *context = search->context;
    set_range(&context->launch, search->trace, range);

    struct replay_options options = {
        .trusted = context->report->trusted,
        .guard_buffers = true,
        .skip_stack = true,
    };

    SCOPED(replay_result) result = {0};
    return try_warm_replay(context, search->trace, context->device, &options, &result) &&
           result.ending == ENDING_FAULT && result.fault.kind != FAULT_HANG;
}

/* Where the first half does not fault, the second is taken to. True if what is left does. */
static bool halve_range(struct search *search, struct range *range, uint64_t most_items)
{
    int dimensions = search->context->launch.dimensions;
    int64_t deadline = g_get_monotonic_time() + (int64_t)MOST_SECONDS * G_USEC_PER_SEC;

    for (int i = dimensions; i-- > 0;) {
        while (range->global[i] > range->local[i] && count_items(range, dimensions) > most_items) {
            if (g_get_monotonic_time() > deadline)
                return false;

            struct range half = *range;
            half.global[i] = range->global[i] / range->local[i] / 2 * range->local[i];

            if (!range_faults(search, &half)) {
                half.offset[i] += half.global[i];
                half.global[i] = range->global[i] - half.global[i];
            }
            *range = half;
        }
    }
    return range_faults(search, range);
}

static void split_part(struct diagnosis_context *context, struct part *part, uint64_t most_items)
{
    const struct launch *launch = &context->launch;
    struct range range = {0};
    for (int i = 0; i < launch->dimensions; i++) {
        range.offset[i] = launch->offset[i];
        range.global[i] = launch->global[i];
        range.local[i] = part->needs_group ? MAX(launch->local[i], 1) : 1;
    }

    AUTO(trace) trace = copy_for_parts(context, part->trace);
    struct search search = {context, trace};

    announce(context, "searching the range of %s for the fault", launch->name);
    if (!halve_range(&search, &range, most_items))
        return;

    trace_free(part->trace);
    part->trace = g_steal_pointer(&trace);
    part->faults = true;
    memcpy(part->first, range.offset, sizeof part->first);
}

/* Serves where a launch cannot be isolated, as with pointers in its data; NULL for a later one. */
static struct trace *cut_after_first_launch(const struct diagnosis_context *context)
{
    const struct trace *trace = context->replayed;
    g_autofree bool *is_kept = g_new0(bool, trace->calls.count);
    for (size_t i = 0; i < trace_call_index(trace, context->call->began + 1); i++) {
        if (call_has(trace->calls.items[i], EFFECT_LAUNCH) &&
            trace->calls.items[i] != context->call)
            return NULL;
        is_kept[i] = true;
    }

    struct trace *cut = trace_copy(trace);
    trace_keep_calls(cut, is_kept);
    return cut;
}

struct part narrow_launch(struct diagnosis_context *context, uint64_t most_items)
{
    struct part part = {.needs_group = launch_needs_group(context)};
    const struct replay_result *before = contents_before(context, context->call);
    if (before)
        part.trace = isolate(context, before);
    if (before && !part.trace)
        part.trace = cut_after_first_launch(context);

    if (part.trace && can_split(context))
        split_part(context, &part, most_items);
    return part;
}

struct trace *trace_with_work_item(const struct diagnosis_context *context,
                                   const struct trace *isolated, uint64_t *work_item,
                                   const int64_t *steps)
{
    const struct launch *launch = &context->launch;
    if (!can_split(context))
        return steps[0] || steps[1] || steps[2] ? NULL : trace_copy(isolated);

    bool needs_group = launch_needs_group(context);
    struct range range = {0};
    for (int i = 0; i < launch->dimensions; i++) {
        range.global[i] = range.local[i] = needs_group ? MAX(launch->local[i], 1) : 1;
        work_item[i] += (uint64_t)steps[i] * range.global[i];

        uint64_t within = work_item[i] - launch->offset[i];
        if (within >= launch->global[i] + range.global[i])
            return NULL;
        range.offset[i] = work_item[i] - within % range.global[i];
    }

    struct trace *trace = copy_for_parts(context, isolated);
    set_range(launch, trace, &range);
    return trace;
}

static bool ends_in(struct diagnosis_context *context, const char *step, const struct trace *trace,
                    enum ending ending)
{
    struct replay_options options = plain_options(context);
    const struct replay_result *result =
        replay_step(context, step, trace, context->device, &options);
    return result && result->ending == ending;
}

bool fault_needs_groups(struct diagnosis_context *context)
{
    const struct launch *launch = &context->launch;
    bool applies = is_kernel_fault(context) && launch_needs_group(context) && can_split(context);
    const struct replay_result *before = applies ? contents_before(context, context->call) : NULL;
    AUTO(trace) alone = before ? isolate(context, before) : NULL;
    if (!alone)
        return false;

    struct range range = {.local = {1, 1, 1}};
    memcpy(range.offset, launch->offset, sizeof range.offset);
    memcpy(range.global, launch->global, sizeof range.global);

    AUTO(trace) single = copy_for_parts(context, alone);
    set_range(launch, single, &range);
    return ends_in(context, "running each work-item by itself", single, ENDING_FINISHED) &&
           ends_in(context, "running the launch alone", alone, ENDING_FAULT);
}
