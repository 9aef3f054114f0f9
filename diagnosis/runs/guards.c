#include "diagnosis/runs/guards.h"

#include "core/model/device_memory.h"
#include "core/report/frames.h"
#include "diagnosis/runs/narrow.h"
#include "diagnosis/runs/sample.h"
#include "diagnosis/runs/trials.h"
#include "diagnosis/runs/watch.h"

enum {
    GROWTH = 128,                         /* bytes, which keeps a buffer aligned for any type */
    REGION_GROWTH = GROWTH + (256 << 10), /* more than the gaps in a heap, so that each moves */
    ROOM = 2 * NULL_PAGE_SIZE,
};

static const struct replay_result *guarded_replay(struct diagnosis_context *context)
{
    if (!has_call(context->trace, EFFECT_LAUNCH) || context->fault->kind == FAULT_HANG)
        return NULL;

    struct replay_options options = plain_options(context);
    options.guard_buffers = true;
    options.centers_buffers = true;
    options.finish_from = 1;
    options.debug_info = options.unoptimized = true;

    const char *step =
        context->has_room ? "replaying with room and guard pages" : "replaying with guard pages";
    const struct replay_result *result =
        replay_step(context, phrase(context, "%s and debug information", step), context->replayed,
                    context->device, &options);
    if (!result || result->ending != ENDING_BUILD_FAILED)
        return result;

    options.debug_info = options.unoptimized = false;
    return replay_step(context, step, context->replayed, context->device, &options);
}

static bool faults_in_kernel(const struct replay_result *result)
{
    return result && result->ending == ENDING_FAULT && result->fault.place == PLACE_KERNEL &&
           result->fault.kind != FAULT_HANG;
}

const struct call *find_suspect_launch(struct diagnosis_context *context)
{
    /* A hang has no faulting work-item, and a search for one would wait out each half's replay. */
    if (context->fault->kind == FAULT_HANG)
        return NULL;
    if (context->row && is_kernel_fault(context))
        return context->call;

    const struct replay_result *result = guarded_replay(context);
    const struct call *call =
        faults_in_kernel(result) ? trace_call(context->trace, result->fault.call_number) : NULL;
    return call && call_has(call, EFFECT_LAUNCH) ? call : NULL;
}

bool guards_ran_clean(struct diagnosis_context *context)
{
    const struct replay_result *result = guarded_replay(context);
    return result && !faults_in_kernel(result);
}

const struct replay_result *fault_with_room(struct diagnosis_context *context)
{
    struct replay_options options = plain_options(context);
    options.guard_buffers = true;
    options.skip_stack = true;

    AUTO(trace) roomy = trace_copy(context->trace);
    trace_grow_buffers(roomy, ROOM, 0);
    const struct replay_result *result =
        built_replay_step(context, "replaying with room after each buffer", roomy, &options);
    return result && result->ending == ENDING_FAULT && result->fault.has_address ? result : NULL;
}

void make_room(struct diagnosis_context *context)
{
    trace_grow_buffers(context->replayed, ROOM, 0);
    context->has_room = true;
}

/* Frames of built-in functions have lines too, but of the driver's own files. */
static int line_in_source(struct diagnosis_context *context, const struct stack *stack)
{
    const struct source_facts *facts = program_facts(context->reader, context->launch.program);
    FOR_EACH (frame, stack->frames) {
        g_autofree char *kernel = frame_kernel(frame);
        bool is_ours = frame->function && (facts_function(facts, frame->function) ||
                                           (kernel && strstr(frame->function, kernel)));
        if (is_ours && frame->line > 0)
            return context_take_line(context, frame);
    }
    return 0;
}

int find_faulting_line(struct diagnosis_context *context)
{
    const struct replay_result *result = guarded_replay(context);
    if (!faults_in_kernel(result) || g_strcmp0(result->fault.kernel, context->launch.name) != 0)
        return 0;
    return line_in_source(context, &result->stack);
}

/* ---- Which buffer an address was meant for */

/* A far address lies near no buffer, but it moves with the one that it was computed from. */
static const struct placement *find_base(struct diagnosis_context *context,
                                         const struct trace *trace,
                                         const struct replay_options *options,
                                         const struct replay_result *first)
{
    SCOPED(id_list) reached = model_device_memory(context->model, context->call);
    bool has_unguarded = false;
    FOR_EACH (object, reached) {
        const struct placement *placement = replay_placement(first, *object);
        has_unguarded |= placement && !placement->guarded;
    }

    /* A guarded buffer ends at a page's end, so that growing it moves its start. */
    AUTO(trace) moved = trace_copy(trace);
    trace_grow_buffers(moved, 0, has_unguarded ? REGION_GROWTH : GROWTH);
    const struct replay_result *second =
        replay_step(context, "replaying with the buffers moved", moved, context->device, options);
    if (!faults_in_kernel(second))
        return NULL;

    /* Memory that the driver places may all have moved alike. */
    const struct placement *base = NULL;
    FOR_EACH (object, reached) {
        const struct placement *before = replay_placement(first, *object);
        const struct placement *after = replay_placement(second, *object);
        if (!before || !after ||
            first->fault.address - before->address != second->fault.address - after->address)
            continue;
        if (base && base != before)
            return NULL;
        base = before;
    }
    return base;
}

/* Of the argument that was overrun. Host memory that a buffer uses has a placement of its own. */
static const struct placement *find_overrun(const struct diagnosis_context *context,
                                            const struct replay_result *result)
{
    const struct placement *overrun = replay_overrun(result);
    FOR_EACH (argument, context->launch.arguments) {
        uint32_t object = model_object(context->model, bound_object(context, argument))->whole;
        const struct placement *own = replay_placement(result, object);
        if (overrun && own && own->address - overrun->address < overrun->size)
            return own;
    }
    return NULL;
}

static bool has_null_buffer(struct diagnosis_context *context)
{
    FOR_EACH (argument, context->launch.arguments) {
        const struct source_type *type = bound_type(context, argument);
        if (type->is_pointer && type->space != SPACE_LOCAL && argument->is_set &&
            !bound_object(context, argument))
            return true;
    }
    return false;
}

/* ---- Which array an index was meant for */

/* `&array[length]` is a valid pointer, so that index counts only on the line of a known access. */
static struct observation observe_array(const struct sample *sample,
                                        const struct replay_result *result,
                                        const uint64_t *work_item)
{
    struct bad_access *access = (struct bad_access *)sample->sought;
    SCOPED(bad_value_list) values = watch_read(context_watch(sample->context), result);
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

bool find_array(struct diagnosis_context *context, struct bad_access *access)
{
    const struct watch *watch = context_watch(context);
    if (watch_count(watch, SITE_INDEX) == 0)
        return false;

    announce(context, "watching the indexes of arrays");
    AUTO(trace) watched = trace_with_watch(context->replayed, watch, SITE_INDEX,
                                           (struct replacement){.is_everywhere = true});
    struct sample sample = {context, watched, context->device, observe_array, .sought = access};
    memcpy(sample.work_item, access->work_item, sizeof sample.work_item);
    return sample_start(&sample);
}

/* ---- Together */

/* Alone, a work-item may lack what the others prepare, so it must make the very same access. */
static void single_out(struct diagnosis_context *context, const struct part *group,
                       const struct replay_options *options, struct bad_access *access)
{
    SCOPED(part) single = narrow_within_group(context, group);
    const struct replay_result *result =
        single.faults ? replay_step(context, "replaying one work-item of that group", single.trace,
                                    context->device, options)
                      : NULL;
    const struct placement *base =
        faults_in_kernel(result) ? replay_placement(result, access->object) : NULL;
    if (!base || result->fault.address - base->address != (uint64_t)access->offset ||
        line_in_source(context, &result->stack) != access->line)
        return;

    add_evidence(context, "That work-item makes the same access where it runs without its group.");
    access->is_whole_group = false;
    access->needs_no_group = true;
    memcpy(access->work_item, single.first, sizeof single.first);
}

static bool read_access(struct diagnosis_context *context, const struct part *part,
                        struct bad_access *access)
{
    struct replay_options options = {
        .trusted = context->report->trusted,
        .guard_buffers = true,
        .centers_buffers = true,
        .debug_info = true,
        .unoptimized = true,
    };

    const struct replay_result *result = NULL;
    if (part->faults)
        result = replay_step(context, "replaying the part that faults", part->trace,
                             context->device, &options);
    bool is_narrow = faults_in_kernel(result);
    if (!is_narrow)
        result = guarded_replay(context);
    if (!faults_in_kernel(result))
        return false;

    *access = (struct bad_access){
        .launch = context->call,
        .direction = result->fault.access,
        .line = line_in_source(context, &result->stack),
        .has_work_item = part->faults,
        .is_whole_group = part->needs_group,
    };
    memcpy(access->work_item, part->first, sizeof part->first);

    const struct placement *base = find_overrun(context, result);
    access->is_null = !base && result->fault.has_address &&
                      result->fault.address < NULL_PAGE_SIZE && has_null_buffer(context);
    if (access->is_null)
        return true;

    if (!base && result->fault.has_address)
        base = find_base(context, is_narrow ? part->trace : context->replayed, &options, result);
    if (!base)
        return part->faults && find_array(context, access);

    access->has_work_item = is_narrow;
    access->object = base->object;
    access->offset = (int64_t)(result->fault.address - base->address);
    if (result->fault.address - base->address < base->size)
        return false;

    if (is_narrow && part->needs_group)
        single_out(context, part, &options, access);
    return true;
}

bool find_guarded_access(struct diagnosis_context *context, struct bad_access *access)
{
    const struct call *at_fault = context->call;
    const struct call *suspect = find_suspect_launch(context);
    if (!suspect)
        return false;

    context_set_call(context, suspect);
    SCOPED(part) part = narrow_launch(context, 1);
    if (read_access(context, &part, access))
        return true;

    context_set_call(context, at_fault);
    return false;
}
