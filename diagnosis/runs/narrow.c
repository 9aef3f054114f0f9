#include "diagnosis/runs/narrow.h"

#include <inttypes.h>

#include "api/opencl/table/calls.h"
#include "core/edit/isolate.h"
#include "diagnosis/runs/trials.h"

enum {
    MOST_SECONDS = 600
};

/* A box of work-items. */
struct range {
    uint64_t offset[MAX_DIMENSIONS];
    uint64_t size[MAX_DIMENSIONS];
    uint64_t group[MAX_DIMENSIONS];
};

struct search {
    struct diagnosis_context *context;
    struct trace *trace;
};

void part_clear(struct part *part)
{
    g_clear_pointer(&part->trace, trace_free);
}

const struct replay_result *contents_before(struct diagnosis_context *context,
                                            const struct call *call)
{
    struct replay_options options = plain_options(context);
    options.read_before = call->began;

    /* Not on the checker, whose results may differ in just the way that makes the fault. */
    const char *step = phrase(context, "reading the buffers before call %" PRIu64, call->began);
    const struct replay_result *result =
        warm_replay_step(context, step, context->replayed, context->device, &options);
    return result && result->ending == ENDING_FINISHED ? result : NULL;
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

bool launch_needs_group(const struct diagnosis_context *context)
{
    const struct outline *outline = &context->outline;
    g_autoptr(GPtrArray) functions = outline_reachable(outline, context->launch.name);
    if (functions->len == 0 ||
        matches("reqd_work_group_size|#\\s*define(.*\\\\\\n)*.*(barrier|_group_)",
                outline->source.text))
        return true;

    for (unsigned i = 0; i < functions->len; i++) {
        const struct function *function = functions->pdata[i];
        g_autofree char *body = outline_text(outline, function->body);
        if (matches("(barrier|work_group_|sub_group)\\w*\\s*\\(", body))
            return true;
    }
    return false;
}

static void define_sizes(GString *prelude, const char *function, const uint64_t *sizes,
                         int dimensions, int beyond)
{
    g_string_append_printf(prelude, "#undef %s\n#define %s(d) ((size_t)(", function, function);
    for (int i = 0; i < dimensions; i++)
        g_string_append_printf(prelude, "(d) == %d ? %" PRIu64 "UL : ", i, sizes[i]);
    g_string_append_printf(prelude, "%d))\n", beyond);
}

/* Macros by which any part of the range answers as the whole launch would. */
static char *whole_range_prelude(const struct launch *launch)
{
    uint64_t local[MAX_DIMENSIONS];
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        local[i] = MAX(launch->local[i], 1);

    GString *prelude = g_string_new(NULL);
    define_sizes(prelude, "get_global_offset", launch->offset, launch->dimensions, 0);
    define_sizes(prelude, "get_global_size", launch->global, launch->dimensions, 1);
    define_sizes(prelude, "get_local_size", local, launch->dimensions, 1);
    g_string_append(
        prelude,
        "#undef get_num_groups\n#undef get_group_id\n#undef get_local_id\n"
        "#define get_num_groups(d) (get_global_size(d) / get_local_size(d))\n"
        "#define get_group_id(d) ((get_global_id(d) - get_global_offset(d)) / get_local_size(d))\n"
        "#define get_local_id(d) ((get_global_id(d) - get_global_offset(d)) % "
        "get_local_size(d))\n");
    return g_string_free(prelude, FALSE);
}

/* Whether the prelude covers all that the kernel may ask about its range. */
static bool can_split(const struct diagnosis_context *context)
{
    const struct launch *launch = &context->launch;
    const char *source = context->outline.source.text;
    if (!source || launch->call->id != CALL_clEnqueueNDRangeKernel ||
        launch->program != kernel_program(context->trace, launch->kernel) ||
        matches("_linear_id|get_enqueued_local_size", source))
        return false;

    for (int i = 0; i < launch->dimensions; i++) {
        if (launch->global[i] == 0 || launch->global[i] % MAX(launch->local[i], 1) != 0)
            return false;
    }
    return true;
}

static void set_range(const struct launch *launch, struct trace *trace, const struct range *range)
{
    size_t count = launch->dimensions;
    size_t index = trace_call_index(trace, launch->call->began);
    struct value *arguments = trace_edit_call(trace, index)->arguments;
    value_replace(&arguments[clEnqueueNDRangeKernel_offset], value_sizes(range->offset, count));
    value_replace(&arguments[clEnqueueNDRangeKernel_global], value_sizes(range->size, count));
    value_replace(&arguments[clEnqueueNDRangeKernel_local], value_sizes(range->group, count));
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

static uint64_t count_items(const struct range *range, int dimensions)
{
    uint64_t count = 1;
    for (int i = 0; i < dimensions; i++)
        count *= range->size[i];
    return count;
}

/* Where the first half does not fault, the second is taken to. True if what is left does. */
static bool halve_range(struct search *search, struct range *range, uint64_t most_items)
{
    int dimensions = search->context->launch.dimensions;
    int64_t deadline = g_get_monotonic_time() + (int64_t)MOST_SECONDS * G_USEC_PER_SEC;

    for (int i = dimensions; i-- > 0;) {
        while (range->size[i] > range->group[i] && count_items(range, dimensions) > most_items) {
            if (g_get_monotonic_time() > deadline)
                return false;

            struct range half = *range;
            half.size[i] = range->size[i] / range->group[i] / 2 * range->group[i];

            if (!range_faults(search, &half)) {
                half.offset[i] += half.size[i];
                half.size[i] = range->size[i] - half.size[i];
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
        range.size[i] = launch->global[i];
        range.group[i] = part->needs_group ? MAX(launch->local[i], 1) : 1;
    }

    g_autofree char *prelude = whole_range_prelude(launch);
    AUTO(trace) trace = trace_with_prelude(part->trace, launch->program, prelude);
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
        part.trace = trace_isolate_launch(context->replayed, context->call->began, before);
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
        range.size[i] = range.group[i] = needs_group ? MAX(launch->local[i], 1) : 1;
        work_item[i] += (uint64_t)steps[i] * range.size[i];

        uint64_t within = work_item[i] - launch->offset[i];
        if (within >= launch->global[i] + range.size[i])
            return NULL;
        range.offset[i] = work_item[i] - within % range.size[i];
    }

    g_autofree char *prelude = whole_range_prelude(launch);
    struct trace *trace = trace_with_prelude(isolated, launch->program, prelude);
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
    AUTO(trace) alone =
        before ? trace_isolate_launch(context->replayed, launch->call->began, before) : NULL;
    if (!alone)
        return false;

    struct range range = {.group = {1, 1, 1}};
    memcpy(range.offset, launch->offset, sizeof range.offset);
    memcpy(range.size, launch->global, sizeof range.size);

    g_autofree char *prelude = whole_range_prelude(launch);
    AUTO(trace) single = trace_with_prelude(alone, launch->program, prelude);
    set_range(launch, single, &range);
    return ends_in(context, "running each work-item by itself", single, ENDING_FINISHED) &&
           ends_in(context, "running the launch alone", alone, ENDING_FAULT);
}
