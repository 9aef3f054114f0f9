#include "triage/diagnosis/runs/sample.h"

#include "minimizer/calls.h"
#include "minimizer/isolate.h"
#include "triage/diagnosis/runs/narrow.h"
#include "triage/diagnosis/runs/trials.h"

/* A changed input may make a loop all but endless. */
enum {
    LEAST_SECONDS = 10,
    SLOWDOWN = 2, /* against the first play, which also builds */
};

static struct trace *isolate_with_contents(const struct sample *sample, const struct change *change)
{
    struct play_result before = *sample->before;
    g_autofree struct contents *contents =
        g_memdup2(before.contents.items, before.contents.count * sizeof *contents);
    before.contents.items = contents;

    FOR_EACH (each, before.contents) {
        if (each->object == change->memory)
            each->bytes = change->bytes;
    }
    return trace_isolate_launch(sample->trace, sample->inquiry->call->began, &before);
}

static void set_scalar(struct trace *trace, const struct change *change)
{
    uint64_t setter = change->scalar->setter->began;
    if (!trace_call(trace, setter))
        return;

    size_t size = 0;
    const void *data = g_bytes_get_data(change->bytes, &size);
    struct call *call = trace_edit_call(trace, trace_call_index(trace, setter));
    value_replace(call_edit_argument(call, "value"), value_bytes(data, size));
}

static bool play_changed(const struct sample *sample, const struct change *change,
                         uint64_t *work_item, struct play_result *result)
{
    struct inquiry *inquiry = sample->inquiry;
    AUTO(trace) isolated = isolate_with_contents(sample, change);
    if (!isolated)
        return false;
    if (change->scalar)
        set_scalar(isolated, change);

    AUTO(trace) trace = trace_with_work_item(inquiry, isolated, work_item, change->steps);
    struct play_options options = {
        .trusted = inquiry->report->trusted,
        .stack_limit = inquiry->report->host.stack_limit,
        .guard_buffers = !device_is_checker(sample->device),
        .time_limit = sample->time_limit,
        .skip_stack = true,
    };
    return trace && try_warm_play(inquiry, trace, sample->device, &options, result);
}

static struct observation observe(const struct sample *sample, const struct change *change,
                                  double *seconds)
{
    uint64_t work_item[MAX_DIMENSIONS];
    memcpy(work_item, sample->work_item, sizeof work_item);

    SCOPED(play_result) result = {0};
    if (!play_changed(sample, change, work_item, &result))
        return (struct observation){0};

    *seconds = result.seconds;
    return sample->observe(sample, &result, work_item);
}

bool sample_start(struct sample *sample)
{
    /* Many faults in a row are no thing to do to a GPU, and each would take a new process. */
    if (!sample->device || !device_is_processor(sample->device))
        return false;

    sample->before = contents_before(sample->inquiry, sample->inquiry->call);
    if (!sample->before)
        return false;

    double seconds = 0;
    sample->unchanged = observe(sample, &(struct change){0}, &seconds);
    sample->time_limit = LEAST_SECONDS + SLOWDOWN * seconds;
    return sample->unchanged.is_bad;
}

struct observation sample_play(const struct sample *sample, const struct change *change)
{
    double seconds = 0;
    return observe(sample, change, &seconds);
}

bool sample_moves(const struct sample *sample, const struct change *change)
{
    struct observation changed = sample_play(sample, change);
    return changed.is_bad && changed.value != sample->unchanged.value;
}

bool sample_recovers(const struct sample *sample, const struct change *change)
{
    struct observation changed = sample_play(sample, change);
    return changed.is_valid && !changed.is_bad;
}
