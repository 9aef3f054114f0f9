#include "diagnosis/runs/narrow.h"

#include <inttypes.h>

#include "core/edit/isolate.h"
#include "core/edit/ranges.h"
#include "diagnosis/runs/box.h"
#include "diagnosis/runs/trials.h"
#include "source/text/modules.h"

enum {
    MOST_SECONDS = 600,
    MOST_BOX_BYTES = 256 << 20, /* of all memory, which each run of a box is given anew */
};

struct search {
    struct diagnosis_context *context;
    struct trace *trace;
    int64_t deadline;

    /* In place of a fault, what the part must leave in this memory. */
    uint32_t output;
    output_test *test;
    const void *sought;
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
    options.contents_limit = standing_checker(context) ? MOST_BOX_BYTES : 0;

    /* Not on the checker, whose results may differ in just the way that makes the fault. */
    const char *step =
        phrase(context, "reading the buffers before call %" PRIu64 "%s", call->began, remark);
    const struct replay_result *result = built_replay_step(context, step, trace, &options);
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
    module_keep_range_ids(copy, &context->launch);
    return copy;
}

/* The launch at fault by itself, on the contents that it had; or NULL. */
static struct trace *isolate(struct diagnosis_context *context, const struct replay_result *before)
{
    return trace_of_launch(context->replayed, context->call->began,
                           &(struct snapshot){before->placements, before->contents});
}

static int64_t search_deadline(void)
{
    return g_get_monotonic_time() + (int64_t)MOST_SECONDS * G_USEC_PER_SEC;
}

static bool range_faults(void *data, const struct range *range)
{
    struct search *search = data;
    struct diagnosis_context *context = search->context;
    if (g_get_monotonic_time() > search->deadline)
        return false;
    trace_set_range(search->trace, &context->launch, range);

    struct replay_options options = {
        .trusted = context->report->trusted,
        .guard_buffers = true,
        .skip_stack = true,
    };

    struct snapshot_request request = {context->call->began, .outputs = {&search->output, 1}};
    options.snapshots = (struct snapshot_request_list){&request, search->output != 0};

    SCOPED(replay_result) result = {0};
    if (!try_warm_replay(context, search->trace, context->device, &options, &result))
        return false;
    return search->test ? search->test(&result, search->sought)
                        : result.ending == ENDING_FAULT && result.fault.kind != FAULT_HANG;
}

static void split_part(struct search search, struct part *part, uint64_t most_items)
{
    struct diagnosis_context *context = search.context;
    const struct launch *launch = &context->launch;
    struct range range = {0};
    for (int i = 0; i < launch->dimensions; i++) {
        range.offset[i] = launch->offset[i];
        range.global[i] = launch->global[i];
        range.local[i] = part->needs_group ? MAX(launch->local[i], 1) : 1;
    }

    AUTO(trace) trace = copy_for_parts(context, part->trace);
    search.trace = trace;
    search.deadline = search_deadline();

    announce(context, "searching the range of %s for the %s", launch->name,
             search.test ? "bad value" : "fault");
    if (!range_halve(&range, launch->dimensions, most_items, range_faults, &search))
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

static struct part narrow(struct search search, uint64_t most_items)
{
    struct diagnosis_context *context = search.context;
    struct part part = {.needs_group = launch_needs_group(context)};
    const struct replay_result *before = contents_before(context, context->call);
    if (before)
        part.trace = isolate(context, before);
    if (before && !part.trace)
        part.trace = cut_after_first_launch(context);

    if (part.trace && can_split(context))
        split_part(search, &part, most_items);
    return part;
}

static void part_free(void *part)
{
    part_clear(part);
    g_free(part);
}

/* The checks and the guards both ask for it. */
struct part narrow_launch(struct diagnosis_context *context, uint64_t most_items)
{
    const char *name = phrase(context, "part %" PRIu64 " %" PRIu64 " %d", context->call->began,
                              most_items, context->has_room);
    struct part *known = g_datalist_get_data(&context->kept, name);
    if (!known) {
        known = g_new(struct part, 1);
        *known = narrow((struct search){.context = context}, most_items);
        g_datalist_set_data_full(&context->kept, name, known, part_free);
    }

    struct part part = *known;
    part.trace = known->trace ? trace_copy(known->trace) : NULL;
    return part;
}

struct part narrow_within_group(struct diagnosis_context *context, const struct part *group)
{
    struct part part = {.trace = trace_copy(group->trace)};
    struct search search = {context, part.trace, .deadline = search_deadline()};
    struct range range = launch_group_around(&context->launch, group->first);
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        range.local[i] = 1;

    announce(context, "searching the work-group for the fault");
    part.faults = range_halve(&range, context->launch.dimensions, 1, range_faults, &search);
    memcpy(part.first, range.offset, sizeof part.first);
    return part;
}

static bool box_passes(void *data, const struct range *box)
{
    const struct search *search = data;
    struct diagnosis_context *context = search->context;
    struct box_run run = {search->trace, contents_before(context, context->call)->contents, box,
                          .output = search->output};
    SCOPED(replay_result) result = {0};
    return replay_box(context, &run, &result) && search->test(&result, search->sought);
}

static struct part narrow_by_boxes(struct search search)
{
    struct diagnosis_context *context = search.context;
    struct part part = {0};
    if (!contents_before(context, context->call))
        return part;

    struct range box = {0};
    memcpy(box.global, context->launch.global, sizeof box.global);
    search.trace = part.trace = trace_of_bare_launch(context, context->replayed);
    announce(context, "searching the range of %s for the bad value", context->launch.name);
    part.faults = range_halve(&box, context->launch.dimensions, 1, box_passes, &search);
    memcpy(part.first, box.offset, sizeof part.first);
    return part;
}

struct part narrow_to_writer(struct diagnosis_context *context, uint32_t output, output_test *test,
                             const void *sought)
{
    struct search search = {context, .output = output, test, sought};
    return standing_checker(context) ? narrow_by_boxes(search) : narrow(search, 1);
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
    trace_set_range(trace, launch, &range);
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
    trace_set_range(single, launch, &range);
    return ends_in(context, "running each work-item by itself", single, ENDING_FINISHED) &&
           ends_in(context, "running the launch alone", alone, ENDING_FAULT);
}
