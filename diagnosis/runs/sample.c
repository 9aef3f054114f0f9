#include "diagnosis/runs/sample.h"

#include "core/edit/calls.h"
#include "core/edit/isolate.h"
#include "diagnosis/runs/narrow.h"
#include "diagnosis/runs/trials.h"

/* A changed input may make a loop all but endless. */
enum {
    LEAST_SECONDS = 10,
    SLOWDOWN = 2, /* against the first replay, which also builds */
};

static struct trace *isolate_with_contents(const struct sample *sample, const struct change *change)
{
    struct snapshot before = {sample->before->placements, sample->before->contents};
    g_autofree struct contents *contents =
        g_memdup2(before.contents.items, before.contents.count * sizeof *contents);
    before.contents.items = contents;

    FOR_EACH (each, before.contents) {
        if (each->object == change->memory)
            each->bytes = change->bytes;
    }
    return trace_of_launch(sample->trace, sample->context->call->began, &before);
}

static void set_scalar(struct trace *trace, const struct change *change)
{
    uint64_t setter = change->scalar->setter->began;
    if (!trace_call(trace, setter))
        return;

    size_t size = 0;
    const void *data = g_bytes_get_data(change->bytes, &size);
    struct call *call = trace_edit_call(trace, trace_call_index(trace, setter));
    call_set_scalar(call, data, size);
}

static bool replay_sample(const struct sample *sample, const struct change *change,
                          uint64_t *work_item, struct replay_result *result)
{
    struct diagnosis_context *context = sample->context;
    AUTO(trace) isolated = isolate_with_contents(sample, change);
    if (!isolated)
        return false;
    if (change->scalar)
        set_scalar(isolated, change);

    AUTO(trace) trace = trace_with_work_item(context, isolated, work_item, change->steps);
    struct replay_options options = {
        .trusted = context->report->trusted,
        .stack_limit = context->report->host.stack_limit,
        .guard_buffers = !device_is_checker(sample->device),
        .time_limit = sample->time_limit,
        .skip_stack = true,
    };
    return trace && try_warm_replay(context, trace, sample->device, &options, result);
}

static struct observation observe(const struct sample *sample, const struct change *change,
                                  double *seconds)
{
    uint64_t work_item[MAX_DIMENSIONS];
    memcpy(work_item, sample->work_item, sizeof work_item);

    SCOPED(replay_result) result = {0};
    if (!replay_sample(sample, change, work_item, &result))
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
