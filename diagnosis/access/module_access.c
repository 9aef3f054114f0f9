#include "diagnosis/access/module_access.h"

#include "core/edit/isolate.h"
#include "diagnosis/runs/narrow.h"
#include "diagnosis/runs/trials.h"
#include "source/text/modules.h"

/* The memory of a replay may move once, as the module grows by its traps. */
enum {
    MOST_TRIES = 2
};

static struct trace *faulting_part(struct diagnosis_context *context,
                                   const struct bad_access *access)
{
    const struct replay_result *before = contents_before(context, context->call);
    AUTO(trace) isolated =
        before ? trace_of_launch(context->replayed, context->call->began,
                                 &(struct snapshot){before->placements, before->contents})
               : NULL;
    uint64_t work_item[MAX_DIMENSIONS];
    memcpy(work_item, access->work_item, sizeof work_item);
    return isolated
               ? trace_with_work_item(context, isolated, work_item, (int64_t[MAX_DIMENSIONS]){0})
               : NULL;
}

/* 0 where it does not fault. */
static uint64_t faulting_address(struct diagnosis_context *context, const struct trace *trace)
{
    struct replay_options options = {
        .trusted = context->report->trusted, .guard_buffers = true, .skip_stack = true};
    SCOPED(replay_result) result = {0};
    bool faults = try_warm_replay(context, trace, context->device, &options, &result) &&
                  result.ending == ENDING_FAULT && result.fault.has_address;
    return faults ? result.fault.address : 0;
}

static bool find_place(struct diagnosis_context *context, const struct trace *part,
                       struct module_place *place)
{
    const struct api_source *language = api_sources[trace_api(part)];
    uint32_t program = context->launch.program;
    GBytes *module = program_module(part, program);

    uint64_t address = faulting_address(context, part);
    for (int tries = 0; address && tries < MOST_TRIES; tries++) {
        GBytes *with_traps = language->module_with_traps(module, address);
        if (!with_traps)
            return false;

        AUTO(trace) trapped = trace_copy(part);
        program_set_module(trapped, program, with_traps);
        uint64_t next = faulting_address(context, trapped);
        if (next != address && language->module_read_trap(module, next, place))
            return true;
        address = next == address ? 0 : next;
    }
    return false;
}

void place_access_in_module(struct diagnosis_context *context, struct bad_access *access)
{
    if (!access->has_work_item || !program_module(context->trace, context->launch.program) ||
        !device_is_processor(context->device))
        return;

    announce(context, "finding the instruction that faults on %s", context->device->name);
    AUTO(trace) part = faulting_part(context, access);
    struct module_place place = {0};
    memcpy(place.work_item, access->work_item, sizeof place.work_item);
    if (!part || !find_place(context, part, &place))
        return;

    g_autofree char *file = place.file;
    if (file)
        access->line =
            context_take_line(context, &(struct frame){.file = file, .line = place.line});
    else if (!access->line)
        add_evidence(context,
                     "The module has no line for that access; compile it with -g to get one.");
    if (place.has_work_item) {
        memcpy(access->work_item, place.work_item, sizeof access->work_item);
        access->is_whole_group = false;
    }
}
