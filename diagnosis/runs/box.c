#include "diagnosis/runs/box.h"

#include "core/edit/changes.h"
#include "core/edit/dependence.h"
#include "diagnosis/runs/trials.h"

struct trace *trace_of_bare_launch(const struct diagnosis_context *context,
                                   const struct trace *whole)
{
    uint64_t number = context->call->began;
    g_autofree bool *needed = trace_needed_calls(whole, number);
    struct trace *bare = trace_with_calls(whole, needed);
    trace_use_one_thread(bare);
    trace_drop_changes(bare, CHANGE_FORK);
    return bare;
}

bool replay_box(struct diagnosis_context *context, const struct box_run *run,
                struct replay_result *result)
{
    uint32_t output = run->output;
    struct snapshot_request request = {context->call->began, run->inputs,
                                       .outputs = {&output, output != 0}};
    struct replay_options options = {
        .trusted = context->report->trusted,
        .forgives = true,
        .finish_from = 1,
        .snapshots = {&request, 1},
        .environment = run->settings,
        .time_limit = run->time_limit,
        .skip_stack = true,
    };

    const struct range *box = run->box;
    if (box)
        options.part =
            (struct launch_part){false,          box->offset[0], box->offset[1], box->offset[2],
                                 box->global[0], box->global[1], box->global[2], 0};
    return try_warm_replay(context, run->bare, context->checker, &options, result);
}
