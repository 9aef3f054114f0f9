#include "triage/diagnosis/runs/guards.h"

#include "core/frames.h"
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/runs/narrow.h"
#include "triage/diagnosis/runs/trials.h"

#define DEBUG_OPTIONS "-g -cl-opt-disable"

enum {
    GROWTH = 128 /* bytes, which keeps a buffer aligned for any type */
};

static const struct play_result *guarded_play(struct inquiry *inquiry)
{
    if (!has_call(inquiry->trace, TRAIT_LAUNCH) || inquiry->fault->kind == FAULT_HANG)
        return NULL;

    struct play_options options = plain_options(inquiry);
    options.guard_buffers = true;
    options.finish_from = 1;
    options.build_options = DEBUG_OPTIONS;

    const struct play_result *result =
        play_once(inquiry, "replaying with guard pages and debug information", inquiry->trace,
                  inquiry->device, &options);
    if (!result || result->ending != ENDING_BUILD_FAILED)
        return result;

    options.build_options = NULL;
    return play_once(inquiry, "replaying with guard pages", inquiry->trace, inquiry->device,
                     &options);
}

static bool faults_in_kernel(const struct play_result *result)
{
    return result && result->ending == ENDING_FAULT && result->fault.place == PLACE_KERNEL &&
           result->fault.kind != FAULT_HANG;
}

const struct call *find_suspect_launch(struct inquiry *inquiry)
{
    /* A hang has no faulting work-item, and a search for one would wait out each half's play. */
    if (inquiry->fault->kind == FAULT_HANG)
        return NULL;
    if (inquiry->row && is_kernel_fault(inquiry))
        return inquiry->call;

    const struct play_result *result = guarded_play(inquiry);
    const struct call *call =
        faults_in_kernel(result) ? trace_call(inquiry->trace, result->fault.call_number) : NULL;
    return call && call_is(call, TRAIT_LAUNCH) ? call : NULL;
}

bool guards_ran_clean(struct inquiry *inquiry)
{
    const struct play_result *result = guarded_play(inquiry);
    return result && !faults_in_kernel(result);
}

/* Frames of built-in functions have lines too, but of the driver's own files. */
static int line_in_source(const struct inquiry *inquiry, const struct stack *stack)
{
    FOR_EACH (frame, stack->frames) {
        g_autofree char *kernel = frame_kernel(frame);
        bool is_ours = frame->function && (outline_function(&inquiry->outline, frame->function) ||
                                           (kernel && strstr(frame->function, kernel)));
        if (is_ours && frame->line > 0)
            return frame->line;
    }
    return 0;
}

int find_faulting_line(struct inquiry *inquiry)
{
    const struct play_result *result = guarded_play(inquiry);
    if (!faults_in_kernel(result) || g_strcmp0(result->fault.kernel, inquiry->launch.name) != 0)
        return 0;
    return line_in_source(inquiry, &result->stack);
}

/* ---- Which buffer an address was meant for */

static const struct placement *placement_of(const struct play_result *result, uint32_t object)
{
    FOR_EACH (placement, result->placements) {
        if (placement->object == object)
            return placement;
    }
    return NULL;
}

/* A guarded buffer ends at a page's end, so that growing it moves its start. */
static struct trace *trace_with_moved_buffers(const struct trace *trace)
{
    struct trace *changed = trace_copy(trace);
    uint64_t growth = 0;

    for (size_t i = 0; i < changed->calls.count; i++) {
        enum call_id id = changed->calls.items[i]->id;
        struct object *made = trace_object(changed, changed->calls.items[i]->result.object);
        if (!made || (id != CALL_clCreateBuffer && id != CALL_clSVMAlloc))
            continue;

        growth += GROWTH;
        made->size += growth;
        struct call *maker = trace_edit_call(changed, i);
        maker->arguments[api_find_parameter(id, "size")].number += growth;
        if (id == CALL_clSVMAlloc)
            continue;

        struct value *data = &maker->arguments[clCreateBuffer_host_ptr];
        struct object *region = trace_object(changed, data->object);
        if (region) {
            data->size += growth;
            region->size += growth;
        }
    }
    return changed;
}

/* A far address lies near no buffer, but it moves with the one that it was computed from. */
static const struct placement *find_base(struct inquiry *inquiry, const struct trace *trace,
                                         const struct play_options *options,
                                         const struct play_result *first)
{
    AUTO(trace) moved = trace_with_moved_buffers(trace);
    const struct play_result *second =
        play_once(inquiry, "replaying with the buffers moved", moved, inquiry->device, options);
    if (!faults_in_kernel(second))
        return NULL;

    FOR_EACH (argument, inquiry->launch.arguments) {
        uint32_t object = whole_buffer(inquiry, launch_argument_object(argument), NULL);
        const struct placement *before = placement_of(first, object);
        const struct placement *after = placement_of(second, object);
        if (before && after &&
            first->fault.address - before->address == second->fault.address - after->address)
            return before;
    }
    return NULL;
}

/* Of the argument that was overrun. Host memory that a buffer uses has a placement of its own. */
static const struct placement *find_overrun(const struct inquiry *inquiry,
                                            const struct play_result *result)
{
    const struct placement *overrun = play_overrun(result);
    FOR_EACH (argument, inquiry->launch.arguments) {
        uint32_t object = whole_buffer(inquiry, launch_argument_object(argument), NULL);
        const struct placement *own = placement_of(result, object);
        if (overrun && own && own->address - overrun->address < overrun->size)
            return own;
    }
    return NULL;
}

static bool another_driver_faults(const struct inquiry *inquiry)
{
    FOR_EACH (row, inquiry->replays->rows) {
        if (row->outcome == OUTCOME_REPRODUCED &&
            g_strcmp0(row->driver, driver_name(&inquiry->device->info)) != 0)
            return true;
    }
    return false;
}

static bool read_access(struct inquiry *inquiry, const struct part *part, struct bad_access *access)
{
    struct play_options options = {
        .trusted = inquiry->report->trusted,
        .guard_buffers = true,
        .build_options = DEBUG_OPTIONS,
    };

    const struct play_result *result = NULL;
    if (part->faults)
        result = play_once(inquiry, "replaying the part that faults", part->trace, inquiry->device,
                           &options);
    bool is_narrow = faults_in_kernel(result);
    if (!is_narrow)
        result = guarded_play(inquiry);
    if (!faults_in_kernel(result) || !result->fault.has_address)
        return false;

    const struct placement *base = find_overrun(inquiry, result);
    if (!base)
        base = find_base(inquiry, is_narrow ? part->trace : inquiry->trace, &options, result);
    if (!base || result->fault.address - base->address < base->size)
        return false;

    *access = (struct bad_access){
        .launch = inquiry->call,
        .direction = result->fault.access,
        .object = base->object,
        .offset = (int64_t)(result->fault.address - base->address),
        .line = line_in_source(inquiry, &result->stack),
        .has_work_item = is_narrow,
        .is_whole_group = part->needs_group,
        /* Unoptimized code with no barriers leaves a driver little to get wrong. */
        .is_shown = !part->needs_group || another_driver_faults(inquiry),
    };
    memcpy(access->work_item, part->first, sizeof part->first);
    return true;
}

bool find_guarded_access(struct inquiry *inquiry, struct bad_access *access)
{
    const struct call *at_fault = inquiry->call;
    const struct call *suspect = find_suspect_launch(inquiry);
    if (!suspect)
        return false;

    inquiry_set_call(inquiry, suspect);
    SCOPED(part) part = narrow_launch(inquiry, 1);
    if (read_access(inquiry, &part, access))
        return true;

    inquiry_set_call(inquiry, at_fault);
    return false;
}
