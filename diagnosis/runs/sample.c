#include "diagnosis/runs/sample.h"

#include "core/edit/calls.h"
#include "core/edit/isolate.h"
#include "diagnosis/runs/box.h"
#include "diagnosis/runs/narrow.h"
#include "diagnosis/runs/trials.h"

/* A changed input may make a loop all but endless. */
enum {
    LEAST_SECONDS = 10,
    SLOWDOWN = 2, /* against the first replay, which also builds */
};

/* It shares the bytes. */
static struct contents_list changed_contents(const struct sample *sample,
                                             const struct change *change)
{
    struct contents_list list = sample->before->contents;
    list.items = g_memdup2(list.items, list.count * sizeof *list.items);
    FOR_EACH (each, list) {
        if (each->object == change->memory)
            each->bytes = change->bytes;
    }
    return list;
}

static struct trace *isolate_with_contents(const struct sample *sample, const struct change *change)
{
    struct snapshot before = {sample->before->placements, changed_contents(sample, change)};
    g_autofree struct contents *contents = before.contents.items;
    return trace_of_launch(sample->trace, sample->context->call->began, &before);
}

static void set_scalar(const struct diagnosis_context *context, struct trace *trace,
                       const struct change *change)
{
    uint64_t setter = change->scalar->setter->began;
    if (!trace_call(trace, setter))
        return;

    size_t size = 0;
    const void *data = g_bytes_get_data(change->bytes, &size);
    struct call *call = trace_edit_call(trace, trace_call_index(trace, setter));
    const struct argument_field *field =
        launch_field(context, &context->launch, change->scalar - context->launch.arguments.items);
    if (field)
        field_set_bytes(field, call, change->bytes);
    else
        call_set_scalar(call, data, size);
}

static bool replay_sample_as_box(const struct sample *sample, const struct change *change,
                                 uint64_t *work_item, struct replay_result *result)
{
    struct diagnosis_context *context = sample->context;
    struct range box = {.global = {1, 1, 1}};
    for (int i = 0; i < MAX_DIMENSIONS; i++) {
        box.offset[i] = work_item[i] += change->steps[i];
        if (work_item[i] >= MAX(context->launch.global[i], 1))
            return false;
    }

    AUTO(trace) bare = trace_of_bare_launch(context, sample->trace);
    if (change->scalar)
        set_scalar(context, bare, change);

    struct box_run run = {bare,
                          changed_contents(sample, change),
                          &box,
                          sample->output,
                          sample->time_limit,
                          sample->settings};
    g_autofree struct contents *contents = run.inputs.items;
    return replay_box(context, &run, result);
}

static bool replay_sample(const struct sample *sample, const struct change *change,
                          uint64_t *work_item, struct replay_result *result)
{
    struct diagnosis_context *context = sample->context;
    AUTO(trace) isolated = isolate_with_contents(sample, change);
    if (!isolated)
        return false;
    if (change->scalar)
        set_scalar(context, isolated, change);

    AUTO(trace) trace = trace_with_work_item(context, isolated, work_item, change->steps);
    struct replay_options options = {
        .trusted = context->report->trusted,
        .stack_limit = context->report->host.stack_limit,
        .guard_buffers = !device_is_checker(sample->device),
        .centers_buffers = true,
        .lifts_limits = true,
        .time_limit = sample->time_limit,
        .overrun_patience = LEAST_OVERRUN_PATIENCE,
        .skip_stack = true,
    };
    uint32_t output = sample->output;
    struct snapshot_request request = {context->call->began, .outputs = {&output, 1}};
    options.snapshots = (struct snapshot_request_list){&request, output != 0};

    return trace && try_warm_replay(context, trace, sample->device, &options, result);
}

static struct observation observe(const struct sample *sample, const struct change *change,
                                  double *seconds)
{
    uint64_t work_item[MAX_DIMENSIONS];
    memcpy(work_item, sample->work_item, sizeof work_item);

    SCOPED(replay_result) result = {0};
    bool is_box = sample->device == standing_checker(sample->context);
    if (!(is_box ? replay_sample_as_box : replay_sample)(sample, change, work_item, &result))
        return (struct observation){0};

    *seconds = result.seconds;
    return sample->observe(sample, &result, work_item);
}

bool sample_start(struct sample *sample)
{
    /* Many faults in a row are no thing to do to a GPU, and each would take a new process. */
    if (!sample->device || !device_is_processor(sample->device))
        return false;

    sample->before = contents_before(sample->context, sample->context->call);
    if (!sample->before)
        return false;

    double seconds = 0;
    sample->unchanged = observe(sample, &(struct change){0}, &seconds);
    sample->time_limit = LEAST_SECONDS + SLOWDOWN * seconds;
    return sample->unchanged.is_bad;
}

struct observation sample_replay(const struct sample *sample, const struct change *change)
{
    double seconds = 0;
    return observe(sample, change, &seconds);
}

bool sample_moves(const struct sample *sample, const struct change *change)
{
    struct observation changed = sample_replay(sample, change);
    return changed.is_bad && changed.value != sample->unchanged.value;
}

bool sample_recovers(const struct sample *sample, const struct change *change)
{
    struct observation changed = sample_replay(sample, change);
    return changed.is_valid && !changed.is_bad;
}
