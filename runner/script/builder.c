#include "runner/script/builder.h"

#include "api/opencl/table/types.h"
#include "core/trace/environment.h"
#include "core/trace/float_mode.h"
#include "runner/devices/support.h"
#include "runner/script/adaptation.h"
#include "runner/script/arena.h"
#include "runner/script/focus.h"
#include "runner/script/operands.h"
#include "runner/script/readback.h"

struct staged_object *staging_object(const struct staging *staging, uint32_t id)
{
    /* Most traces number their objects without gaps. */
    size_t index = (size_t)id - 1;
    if (index < staging->objects.count && staging->objects.items[index].object->id == id)
        return &staging->objects.items[index];

    const struct object *object = id ? trace_object(staging->trace, id) : NULL;
    return object ? &staging->objects.items[object - staging->trace->objects.items] : NULL;
}

void staging_finish_queue(struct staging *staging, const struct staged_object *queue)
{
    staging->origin.finishes = queue->object->id;
    STAGE_HELP(staging, CALL_clFinish, operand_slot(queue->slot))->may_hang =
        staging->origin.began == UINT64_MAX && staging->options->expects_hang;
    staging->origin.finishes = 0;
}

/* ---- Following the objects' lives */

struct birth {
    struct staging *staging;
    const struct call *call;
};

static void note_birth(const struct mention *mention, void *context)
{
    const struct birth *birth = context;
    struct staged_object *made =
        mention->made ? staging_object(birth->staging, mention->object) : NULL;
    if (!made || birth->call->id == CALL_clGetDeviceIDs)
        return;

    made->made_at = birth->call->began;
    made->references = 1;
    if (made->object->kind == OBJECT_SVM)
        g_tree_insert(birth->staging->shared_memory, GSIZE_TO_POINTER(made->object->address), made);
}

static void note_memory(struct staging *staging, const struct call *call,
                        struct staged_object *made)
{
    const struct staged_object *first = staging_object(staging, call->arguments[0].object);
    if (first)
        made->context = first->object->kind == OBJECT_CONTEXT ? first->object->id : first->context;
    if (api_find_role(call->id, ROLE_IMAGE_FORMAT) != API_NONE)
        made->image = call;

    if (made->object->kind == OBJECT_MEM && device_is_checker(staging->device) &&
        call->id != CALL_clCreateSubBuffer) {
        made->address_slot = staging->script.header.slot_count++;
        STAGE_HELP(staging, ACTION_LOCATE, operand_slot_address(made->address_slot),
                   operand_slot(made->slot), operand_number(made->object->size));
    }
}

static void note_use(struct staging *staging, const struct call *call, struct staged_object *first)
{
    uint64_t times = 1 + call->repeats;
    if (call_has(call, EFFECT_RETAIN) && first->references)
        first->references += times;
    if (call_has(call, EFFECT_RELEASE))
        first->references -= MIN(times, first->references);
    if (call_has(call, EFFECT_ENQUEUE) || call->id == CALL_clFinish)
        first->has_work = call->id != CALL_clFinish;

    if (call->id == CALL_clSetUserEventStatus && first->is_unset) {
        first->is_unset = false;
        staging->unset_events--;
    }
}

static void note_freed(struct staging *staging, const struct value *pointer)
{
    struct staged_object *region = staging_object(staging, pointer->object);
    if (region)
        region->references = 0;
    FOR_EACH (item, pointer->list)
        note_freed(staging, item);
}

static void note_effects(struct staging *staging, const struct call *call)
{
    call_visit_objects(call, note_birth, &(struct birth){staging, call});

    struct staged_object *made = staging_object(staging, call->result.object);
    if (made && call_api(call)->result == RESULT_OBJECT)
        note_memory(staging, call, made);
    if (made && call->id == CALL_clCreateUserEvent && !made->is_unset) {
        made->is_unset = true;
        staging->unset_events++;
    }

    struct staged_object *first =
        call_api(call)->parameter_count ? staging_object(staging, call->arguments[0].object) : NULL;
    if (first)
        note_use(staging, call, first);
    if (call->id == CALL_clSVMFree)
        note_freed(staging, &call->arguments[clSVMFree_pointer]);
    /* With a callback, freeing is left to that. */
    if (call->id == CALL_clEnqueueSVMFree && !call_argument(call, "notify")->object)
        note_freed(staging, &call->arguments[clEnqueueSVMFree_pointers]);
}

/* ---- Changes of the host */

/* A trap would stop the checker in its own code, before it has found anything. */
static uint32_t float_mode_for(const struct staging *staging, uint32_t mode)
{
    return device_is_checker(staging->device) ? mode & ~FLOAT_TRAPS : mode;
}

static struct operand put_text(struct staging *staging, const char *text)
{
    return text ? script_put(&staging->script, text, strlen(text) + 1, 0) : operand_number(0);
}

static void stage_change(struct staging *staging, const struct host_change *change)
{
    if (change->kind == CHANGE_SETTING) {
        STAGE_HELP(staging, ACTION_SETTING, put_text(staging, change->name),
                   put_text(staging, change->value));
    } else if (change->kind == CHANGE_FLOAT_MODE) {
        STAGE_HELP(staging, ACTION_FLOAT_MODE,
                   operand_number(float_mode_for(staging, change->float_mode)));
    } else {
        script_add_step(&staging->script, &staging->origin, ACTION_FORK, NULL, 0);
        staging->script.header.parent_steps = staging->script.steps.count;
    }
}

static void stage_changes_before(struct staging *staging, const struct call *call)
{
    const struct trace *trace = staging->trace;
    for (; staging->changes_made < trace->changes.count; staging->changes_made++) {
        const struct host_change *change = &trace->changes.items[staging->changes_made];
        if (change->from > call->began)
            return;
        if (change->from > 0 && host_change_is_allowed(change))
            stage_change(staging, change);
    }
}

/* ---- Calls */

static void finish_launch(struct staging *staging, const struct call *call)
{
    /* Waiting might never end inside a callback, or behind a user event. */
    uint64_t from = staging->options->finish_from;
    const struct staged_object *queue = staging_object(staging, call->arguments[0].object);
    if (!from || call->began < from || call->callback || staging->unset_events || !queue)
        return;

    staging_finish_queue(staging, queue);
    if (device_is_checker(staging->device))
        STAGE_HELP(staging, ACTION_MARK, operand_number(call->began));
}

/* Earlier launches must be over, or the debugger would stop in one of those. */
static void stage_pause(struct staging *staging, const struct call *call)
{
    const struct staged_object *queue =
        staging_object(staging, call_value(call, MEANS_QUEUE)->object);
    if (queue && call_has(call, EFFECT_LAUNCH) && !staging->unset_events)
        staging_finish_queue(staging, queue);
    script_add_step(&staging->script, &staging->origin, ACTION_PAUSE, NULL, 0);
}

static void stage_call(struct staging *staging, const struct call *call, uint32_t index)
{
    const struct staged_object *callback = staging_object(staging, call->callback);
    bool ends_soon = !call->ended && !call_blocks(call) && call->id != CALL_hostExit;
    staging->origin = (struct step_origin){
        .began = call->began,
        .ended = ends_soon ? UINT64_MAX - 1 : call->ended,
        .thread = call->thread,
        .callback = callback ? callback->callback : 0,
        .call = NO_CALL,
    };

    stage_changes_before(staging, call);

    AUTO(call) adapted = call_adapt(staging, call);
    const struct call *replayed = adapted ? adapted : call;
    staging->lacking = device_lacks_call(staging->device, replayed);
    if (staging->lacking)
        return;

    bool pauses = call->began == staging->options->pause_at;
    if (pauses && call_has(call, EFFECT_LAUNCH))
        stage_pause(staging, call);

    struct step *step = operands_stage_call(staging, replayed, index);
    if (step) {
        step->repeats = call->repeats;
        step->must_succeed = call->status == CL_SUCCESS;
        step->may_hang = !call->ended && staging->options->expects_hang;
    }

    if (pauses && !call_has(call, EFFECT_LAUNCH))
        stage_pause(staging, call);
    if (call->status == CL_SUCCESS)
        note_effects(staging, call);
    if (call->status == CL_SUCCESS && call_has(call, EFFECT_LAUNCH))
        finish_launch(staging, call);
}

/* A fault may still lie in the queues when the trace ends. */
static void stage_ending(struct staging *staging)
{
    FOR_EACH (event, staging->objects) {
        if (event->is_unset && event->references && !staging->options->expects_hang)
            STAGE_HELP(staging, CALL_clSetUserEventStatus, operand_slot(event->slot),
                       operand_number(CL_COMPLETE));
    }

    bool has_orphaned_work = false;
    FOR_EACH (queue, staging->objects) {
        if (queue->object->kind != OBJECT_QUEUE || !queue->has_work)
            continue;
        if (queue->references)
            staging_finish_queue(staging, queue);
        else
            has_orphaned_work = true;
    }
    if (has_orphaned_work)
        script_add_step(&staging->script, &staging->origin, ACTION_SETTLE, NULL, 0);
}

static void stage_calls(struct staging *staging)
{
    const struct trace *trace = staging->trace;
    uint64_t stop = staging->options->read_before;
    size_t count = stop ? trace_call_index(trace, stop) : trace->calls.count;
    g_autofree bool *is_wanted = focus_calls(trace, staging->options->focus);

    for (size_t i = 0; i < count && !staging->lacking && !staging->script.error; i++) {
        if (!is_wanted || is_wanted[i])
            stage_call(staging, trace->calls.items[i], i);
    }
    if (staging->lacking || staging->has_exited)
        return;

    uint32_t main_thread =
        staging->script.origins.count ? staging->script.origins.items->thread : 0;
    staging->origin = (struct step_origin){UINT64_MAX, 0, main_thread, 0, NO_CALL, 0};
    stage_ending(staging);
    if (stop)
        readback_stage(staging);
}

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void set_limits(struct staging *staging)
{
    struct script_header *header = &staging->script.header;
    double chosen = staging->options->hang_timeout;
    header->hang_timeout = chosen > 0 ? chosen : DEFAULT_HANG_TIMEOUT;
    header->final_hang_timeout = chosen > 0 ? chosen : EXPECTED_HANG_TIMEOUT;
    header->sleeps_while_working = !device_is_processor(staging->device);
    header->skip_stack = staging->options->skip_stack;
}

struct error *staging_write(const struct trace *trace, const struct device *device,
                            const struct replay_options *options, int descriptor,
                            struct staging *staging)
{
    *staging = (struct staging){
        .trace = trace,
        .device = device,
        .options = options,
        .script = script_begin(descriptor),
        .origin = {.thread = trace->calls.count ? trace->calls.items[0]->thread : 0,
                   .call = NO_CALL},
        .shared_memory = g_tree_new(compare_addresses),
    };
    FOR_EACH (object, trace->objects) {
        *list_add(&staging->objects) = (struct staged_object){
            .object = object,
            .slot = staging->script.header.slot_count++,
        };
    }

    set_limits(staging);
    staging->script.header.float_mode = float_mode_for(staging, trace_first_float_mode(trace));
    arena_plan(staging);
    if (!staging->lacking)
        stage_calls(staging);
    return script_end(&staging->script);
}

void staging_clear(struct staging *staging)
{
    script_clear(&staging->script);
    g_free(staging->objects.items);
    g_free(staging->reads.items);
    string_list_clear(&staging->left_out);
    g_free(staging->lacking);
    g_clear_pointer(&staging->shared_memory, g_tree_unref);
}
