#include "triage/diagnosis/runs/guards.h"

#include "core/frames.h"
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/runs/narrow.h"
#include "triage/diagnosis/runs/sample.h"
#include "triage/diagnosis/runs/trials.h"
#include "triage/diagnosis/runs/watch.h"

#define DEBUG_OPTIONS "-g -cl-opt-disable"

enum {
    GROWTH = 128, /* bytes, which keeps a buffer aligned for any type */
    ROOM = 2 * NULL_PAGE_SIZE,
};

static const struct play_result *guarded_play(struct inquiry *inquiry)
{
    if (!has_call(inquiry->trace, TRAIT_LAUNCH) || inquiry->fault->kind == FAULT_HANG)
        return NULL;

    struct play_options options = plain_options(inquiry);
    options.guard_buffers = true;
    options.finish_from = 1;
    options.build_options = DEBUG_OPTIONS;

    const char *step =
        inquiry->has_room ? "replaying with room and guard pages" : "replaying with guard pages";
    const struct play_result *result =
        play_once(inquiry, phrase(inquiry, "%s and debug information", step), inquiry->played,
                  inquiry->device, &options);
    if (!result || result->ending != ENDING_BUILD_FAILED)
        return result;

    options.build_options = NULL;
    return play_once(inquiry, step, inquiry->played, inquiry->device, &options);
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

const struct play_result *fault_with_room(struct inquiry *inquiry)
{
    struct play_options options = plain_options(inquiry);
    options.guard_buffers = true;
    options.skip_stack = true;

    AUTO(trace) roomy = trace_with_grown_buffers(inquiry->trace, ROOM, 0);
    const struct play_result *result = warm_play_once(
        inquiry, "replaying with room after each buffer", roomy, inquiry->device, &options);
    return result && result->ending == ENDING_FAULT && result->fault.has_address ? result : NULL;
}

void make_room(struct inquiry *inquiry)
{
    trace_free(inquiry->played);
    inquiry->played = trace_with_grown_buffers(inquiry->trace, ROOM, 0);
    inquiry->has_room = true;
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

/* A far address lies near no buffer, but it moves with the one that it was computed from. */
static const struct placement *find_base(struct inquiry *inquiry, const struct trace *trace,
                                         const struct play_options *options,
                                         const struct play_result *first)
{
    /* A guarded buffer ends at a page's end, so that growing it moves its start. */
    AUTO(trace) moved = trace_with_grown_buffers(trace, 0, GROWTH);
    const struct play_result *second =
        play_once(inquiry, "replaying with the buffers moved", moved, inquiry->device, options);
    if (!faults_in_kernel(second))
        return NULL;

    FOR_EACH (argument, inquiry->launch.arguments) {
        uint32_t object = whole_buffer(inquiry, launch_argument_object(argument), NULL);
        const struct placement *before = play_placement(first, object);
        const struct placement *after = play_placement(second, object);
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
        const struct placement *own = play_placement(result, object);
        if (overrun && own && own->address - overrun->address < overrun->size)
            return own;
    }
    return NULL;
}

/* ---- Which array an index was meant for */

/* `&array[length]` is a valid pointer, so that index counts only on the line of a known access. */
static struct observation observe_array(const struct sample *sample,
                                        const struct play_result *result, const uint64_t *work_item)
{
    struct bad_access *access = (struct bad_access *)sample->context;
    SCOPED(bad_value_list) values = watch_read(sample->inquiry->watch, result);
    FOR_EACH (value, values) {
        bool is_by_item = access->is_whole_group || !access->has_work_item ||
                          memcmp(value->work_item, work_item, sizeof value->work_item) == 0;
        bool is_here = access->is_checked ? value->site->line == access->line
                                          : value->index != value->site->bounds.length;
        if (!is_by_item || !is_here || (!access->is_checked && result->ending != ENDING_FINISHED))
            continue;

        access->array = value->site;
        access->index = value->index;
        access->line = value->site->line;
        access->has_work_item = true;
        access->is_whole_group = false;
        memcpy(access->work_item, value->work_item, sizeof access->work_item);
        return (struct observation){true, true, value->index};
    }
    return (struct observation){0};
}

bool find_array(struct inquiry *inquiry, struct bad_access *access)
{
    const struct watch *watch = inquiry_watch(inquiry);
    if (watch_count(watch, SITE_INDEX) == 0)
        return false;

    announce(inquiry, "watching the indexes of arrays");
    AUTO(trace) watched = trace_with_watch(inquiry->played, watch, SITE_INDEX,
                                           (struct replacement){.is_everywhere = true});
    struct sample sample = {inquiry, watched, inquiry->device, observe_array, .context = access};
    memcpy(sample.work_item, access->work_item, sizeof sample.work_item);
    return sample_start(&sample);
}

/* ---- Together */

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
    if (!faults_in_kernel(result))
        return false;

    *access = (struct bad_access){
        .launch = inquiry->call,
        .direction = result->fault.access,
        .line = line_in_source(inquiry, &result->stack),
        .has_work_item = part->faults,
        .is_whole_group = part->needs_group,
    };
    memcpy(access->work_item, part->first, sizeof part->first);

    const struct placement *base = find_overrun(inquiry, result);
    if (!base && result->fault.has_address)
        base = find_base(inquiry, is_narrow ? part->trace : inquiry->played, &options, result);
    if (!base)
        return part->faults && find_array(inquiry, access);

    access->has_work_item = is_narrow;
    access->object = base->object;
    access->offset = (int64_t)(result->fault.address - base->address);
    return result->fault.address - base->address >= base->size;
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
