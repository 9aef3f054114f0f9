#include "runner/script/translate.h"

#include "core/edit/portable.h"
#include "core/trace/float_mode.h"
#include "runner/script/arena.h"
#include "runner/script/focus.h"
#include "runner/script/operands.h"
#include "runner/script/order.h"
#include "runner/script/snapshots.h"

/* ---- Changes of the host */

/* A trap would stop the checker in its own code, before it has found anything. */
static uint32_t float_mode_for(const struct script_builder *builder, uint32_t mode)
{
    return device_is_checker(builder->device) ? mode & ~FLOAT_TRAPS : mode;
}

static struct operand put_text(struct script_builder *builder, const char *text)
{
    return text ? script_put(&builder->script, text, strlen(text) + 1, 0) : operand_number(0);
}

static void add_change(struct script_builder *builder, const struct host_change *change)
{
    if (change->kind == CHANGE_SETTING) {
        ADD_HELPER(builder, ACTION_SETTING, put_text(builder, change->name),
                   put_text(builder, change->value));
    } else if (change->kind == CHANGE_FLOAT_MODE) {
        ADD_HELPER(builder, ACTION_FLOAT_MODE,
                   operand_number(float_mode_for(builder, change->float_mode)));
    } else {
        script_add_step(&builder->script, &builder->origin, ACTION_FORK, NULL, 0);
        builder->script.header.parent_steps = builder->script.steps.count;
    }
}

static void add_changes_before(struct script_builder *builder, const struct call *call)
{
    const struct trace *trace = builder->trace;
    for (; builder->changes_made < trace->changes.count; builder->changes_made++) {
        const struct host_change *change = &trace->changes.items[builder->changes_made];
        if (change->from > call->began)
            return;
        if (change->from > 0)
            add_change(builder, change);
    }
}

/* ---- Calls */

static void note_new_memory(struct script_builder *builder, const struct call *call)
{
    struct script_object *made = builder_object(builder, call->result.object);
    if (made && made->object->kind == OBJECT_SVM)
        g_tree_insert(builder->shared_memory, GSIZE_TO_POINTER(made->object->address), made);

    if (made && made->object->kind == OBJECT_MEM && device_is_checker(builder->device) &&
        !call_value(call, MEANS_PARENT)->object) {
        made->address_slot = builder->script.header.slot_count++;
        ADD_HELPER(builder, ACTION_LOCATE, operand_slot_address(made->address_slot),
                   operand_slot(made->slot), operand_number(made->object->size));
    }
}

static void finish_launch(struct script_builder *builder, const struct call *call)
{
    /* Waiting might never end inside a callback, or behind a user event. */
    uint64_t from = builder->options->finish_from;
    const struct script_object *queue =
        builder_object(builder, call_value(call, MEANS_QUEUE)->object);
    if (!from || call->began < from || call->callback ||
        model_has_unset_events(builder->model, call->began) || !queue)
        return;

    builder_finish_queue(builder, queue);
    if (device_is_checker(builder->device))
        ADD_HELPER(builder, ACTION_MARK, operand_number(call->began));
}

/* Earlier launches must be over, or the debugger would stop in one of those. */
static void add_pause(struct script_builder *builder, const struct call *call)
{
    const struct script_object *queue =
        builder_object(builder, call_value(call, MEANS_QUEUE)->object);
    if (queue && call_has(call, EFFECT_LAUNCH) &&
        !model_has_unset_events(builder->model, call->began))
        builder_finish_queue(builder, queue);
    script_add_step(&builder->script, &builder->origin, ACTION_PAUSE, NULL, 0);
}

/* A driver with one thread runs a kernel inside its launch, and not in the wait that follows. */
static bool may_be_last(const struct trace *trace, const struct call *call, uint32_t index)
{
    const struct call *next = index + 1 < trace->calls.count ? trace->calls.items[index + 1] : NULL;
    return !call->ended || (call_has(call, EFFECT_LAUNCH) && next && !next->ended);
}

static void add_step(struct script_builder *builder, const struct call *call,
                     const struct call *replayed, uint32_t index, uint64_t repeats)
{
    struct step *step = operands_add_call(builder, replayed, index);
    if (step) {
        step->repeats = repeats;
        step->must_succeed = call->status == 0;
        step->may_hang = builder->options->expects_hang && may_be_last(builder->trace, call, index);
    }
}

static void add_with_snapshots(struct script_builder *builder, const struct call *call,
                               const struct call *replayed, uint32_t index,
                               const struct snapshot_request *request)
{
    bool is_split = request->outputs.count > 0 && call->repeats > 0;
    snapshots_add_before(builder, call, request);
    add_step(builder, call, replayed, index, is_split ? 0 : call->repeats);
    snapshots_note_call(builder, call, request);
    snapshots_add_after(builder, call, request);
    if (is_split) {
        add_step(builder, call, replayed, NO_CALL, call->repeats - 1);
        snapshots_note_call(builder, call, request);
    }
}

static void add_call(struct script_builder *builder, const struct call *call, uint32_t index)
{
    const struct script_object *callback = builder_object(builder, call->callback);
    bool ends_soon = !call->ended && !call_blocks(call) && call->id != CALL_hostExit;
    builder->origin = (struct step_origin){
        .began = call->began,
        .ended = ends_soon ? UINT64_MAX - 1 : call->ended,
        .thread = call->thread,
        .callback = callback ? callback->callback : 0,
        .call = NO_CALL,
    };

    add_changes_before(builder, call);

    AUTO(call) adapted = device_replay(builder->device)->adapt(builder, call);
    const struct call *replayed = adapted ? adapted : call;
    builder->lacking = device_replay(builder->device)->lacks_before(builder->device, replayed);
    if (builder->lacking)
        return;

    bool pauses = call->began == builder->options->pause_at;
    if (pauses && call_has(call, EFFECT_LAUNCH))
        add_pause(builder, call);

    const struct snapshot_request *request = snapshots_request_for(builder, call);
    if (request) {
        add_with_snapshots(builder, call, replayed, index, request);
    } else {
        add_step(builder, call, replayed, index, call->repeats);
        snapshots_note_call(builder, call, NULL);
    }

    if (pauses && !call_has(call, EFFECT_LAUNCH))
        add_pause(builder, call);
    if (call->status == 0)
        note_new_memory(builder, call);
    if (call->status == 0 && call_has(call, EFFECT_LAUNCH))
        finish_launch(builder, call);
}

/* A fault may still lie in the queues when the trace ends. */
static void add_ending(struct script_builder *builder)
{
    const struct model *model = builder->model;
    FOR_EACH (event, builder->objects) {
        uint32_t id = event->object->id;
        if (!builder->options->expects_hang && model_is_unset_event(model, id, UINT64_MAX) &&
            model_is_live(model, id, UINT64_MAX))
            ADD_HELPER(builder, device_replay(builder->device)->signal_event,
                       operand_slot(event->slot));
    }

    bool has_orphaned_work = false;
    FOR_EACH (queue, builder->objects) {
        const struct call *last = model_object(model, queue->object->id)->last_queued;
        if (queue->object->kind != OBJECT_QUEUE || !last || !call_has(last, EFFECT_ENQUEUE))
            continue;
        if (model_is_live(model, queue->object->id, UINT64_MAX))
            builder_finish_queue(builder, queue);
        else
            has_orphaned_work = true;
    }
    if (has_orphaned_work)
        script_add_step(&builder->script, &builder->origin, ACTION_SETTLE, NULL, 0);
}

static void add_calls(struct script_builder *builder)
{
    const struct trace *trace = builder->trace;
    for (size_t i = 0; i < trace->calls.count && !builder->lacking && !builder->script.error; i++)
        add_call(builder, trace->calls.items[i], i);
    if (builder->lacking || builder->has_exited)
        return;

    uint32_t main_thread =
        builder->script.origins.count ? builder->script.origins.items->thread : 0;
    builder->origin = (struct step_origin){UINT64_MAX, 0, main_thread, 0, NO_CALL, 0};
    add_ending(builder);
    if (builder->options->read_before)
        snapshots_add_last(builder);
}

static struct trace *part_to_replay(const struct trace *original,
                                    const struct replay_options *options,
                                    struct string_list *left_out)
{
    g_autofree bool *is_wanted = focus_calls(
        original, api_models[trace_api(original)]->has_one_address_space ? 0 : options->focus);
    if (!is_wanted && !options->read_before)
        return trace_make_portable(original, left_out);

    uint64_t stop = options->read_before ?: UINT64_MAX;
    g_autofree bool *keep = g_new(bool, original->calls.count);
    for (size_t i = 0; i < original->calls.count; i++)
        keep[i] = (!is_wanted || is_wanted[i]) && original->calls.items[i]->began < stop;

    AUTO(trace) part = trace_copy(original);
    trace_keep_calls(part, keep);
    return trace_make_portable(part, left_out);
}

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void set_limits(struct script_builder *builder)
{
    struct script_header *header = &builder->script.header;
    double chosen = builder->options->hang_timeout;
    header->hang_timeout = chosen > 0 ? chosen : DEFAULT_HANG_TIMEOUT;
    double final = builder->options->final_hang_timeout ?: chosen;
    header->final_hang_timeout = final > 0 ? final : EXPECTED_HANG_TIMEOUT;
    header->sleeps_while_working = !device_is_processor(builder->device);
    header->fills_stacks = builder->options->fills_stacks;
    header->skip_stack = builder->options->skip_stack;
}

struct error *script_translate(const struct trace *original, const struct device *device,
                               const struct replay_options *options, int descriptor,
                               struct script_builder *builder)
{
    struct string_list left_out = {0};
    struct trace *trace = part_to_replay(original, options, &left_out);
    if (device_is_checker(device))
        focus_part(trace, &options->part);

    const struct api_replay *api = device_replay(device);
    char *lacking = api->fit ? api->fit(trace, device, options) : NULL;
    *builder = (struct script_builder){
        .lacking = lacking,
        .original = original,
        .trace = trace,
        .model = model_new(trace),
        .left_out = left_out,
        .device = device,
        .options = options,
        .script = script_begin(descriptor),
        .origin = {.thread = trace->calls.count ? trace->calls.items[0]->thread : 0,
                   .call = NO_CALL},
        .shared_memory = g_tree_new(compare_addresses),
    };
    FOR_EACH (object, trace->objects) {
        *list_add(&builder->objects) = (struct script_object){
            .object = object,
            .slot = builder->script.header.slot_count++,
        };
    }

    set_limits(builder);
    builder->script.header.float_mode = float_mode_for(builder, trace_first_float_mode(trace));
    if (!builder->lacking)
        arena_plan(builder);
    if (!builder->lacking)
        add_calls(builder);
    script_order_steps(&builder->script);
    return script_end(&builder->script);
}
