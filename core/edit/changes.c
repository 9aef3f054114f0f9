#include "core/edit/changes.h"

#include "core/edit/calls.h"
#include "core/edit/operations.h"
#include "core/model/program.h"

void trace_use_one_thread(struct trace *trace)
{
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        if (call->thread != 0 && !call->callback)
            trace_edit_call(trace, i)->thread = 0;
    }
}

void trace_add_finish(struct trace *trace, const struct call *command)
{
    const struct value *queue = call_value(command, MEANS_QUEUE);
    struct call *finish = call_edits(command)->wait_for_queue(queue);
    finish->thread = command->thread;
    trace_add_call(trace, finish);

    /* The fault comes while it waits. */
    finish->ended = 0;
}

void trace_drop_releases(struct trace *trace, uint32_t object)
{
    g_autofree bool *keep = g_new(bool, trace->calls.count + 1);
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        bool releases = call_has(call, EFFECT_RELEASE) && call->arguments[0].object == object;
        bool frees = call_has(call, EFFECT_FREE) && !call_has(call, EFFECT_HOST) &&
                     call_value(call, MEANS_MEMORY)->object == object;
        keep[i] = !releases && !frees;
    }
    trace_keep_calls(trace, keep);
}

static void drop_from_launch(struct call *launch, size_t index)
{
    struct value *arguments = call_edit_value(launch, MEANS_ARGUMENTS);
    value_clear(&arguments->list.items[index]);
    list_remove(&arguments->list, index);
}

void trace_drop_argument(struct trace *trace, uint32_t kernel, uint64_t index)
{
    g_autofree bool *keep = g_new(bool, trace->calls.count + 1);
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        bool binds =
            call_has(call, EFFECT_BIND) && call_value(call, MEANS_KERNEL)->object == kernel;
        uint64_t bound = call_value(call, MEANS_ARGUMENT_INDEX)->number;

        if (call_value(call, MEANS_KERNEL)->object == kernel &&
            index < call_value(call, MEANS_ARGUMENTS)->list.count)
            drop_from_launch(trace_edit_call(trace, i), index);

        keep[i] = !binds || bound != index;
        if (binds && bound > index)
            call_edit_value(trace_edit_call(trace, i), MEANS_ARGUMENT_INDEX)->number--;
    }
    trace_keep_calls(trace, keep);
}

/* ---- Buffers */

/* Cuts a region of the host's memory back to what the calls touch. */
void trace_fit_region(struct trace *trace, uint32_t id)
{
    struct object *region = trace_object(trace, id);
    if (!region || region->kind != OBJECT_HOST)
        return;

    region->size = 1;
    FOR_EACH (call, trace->calls) {
        for (int i = 0; i < call_api(*call)->parameter_count; i++) {
            const struct value *pointer = &(*call)->arguments[i];
            if (pointer->object == id && (*call)->id != CALL_hostFree)
                region->size = MAX(region->size, pointer->number + pointer->size);
        }
    }
}

/* Of what the call makes or moves, and so of the host's memory that it points to. */
static void set_size(struct trace *trace, size_t index, uint64_t size)
{
    struct call *call = trace_edit_call(trace, index);
    call_edit_value(call, MEANS_SIZE)->number = size;

    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        struct value *pointer = &call->arguments[i];
        if (pointer->kind != VALUE_POINTER)
            continue;

        pointer->size = size;
        if (pointer == call_upload(call) && pointer->bytes)
            call_set_upload(call, pointer->bytes);
        trace_fit_region(trace, pointer->object);
    }
}

/* Ends a transfer where the buffer on one of its sides now ends. */
static void cut_transfer(struct trace *trace, size_t index, enum api_meaning side,
                         enum api_meaning side_offset, const struct object *buffer)
{
    const struct call *call = trace->calls.items[index];
    const struct value *memory = call_value(call, side);
    uint64_t offset =
        (memory->kind == VALUE_POINTER ? memory : call_value(call, side_offset))->number;
    if (memory->object == buffer->id && offset < buffer->size &&
        call_value(call, MEANS_SIZE)->number > buffer->size - offset)
        set_size(trace, index, buffer->size - offset);
}

void trace_resize_buffer(struct trace *trace, size_t index, uint64_t size)
{
    struct object *buffer = trace_object(trace, trace->calls.items[index]->result.object);
    buffer->size = size;
    set_size(trace, index, size);

    for (size_t i = index + 1; i < trace->calls.count; i++) {
        cut_transfer(trace, i, MEANS_FROM, MEANS_FROM_OFFSET, buffer);
        cut_transfer(trace, i, MEANS_TO, MEANS_TO_OFFSET, buffer);
    }
}

void trace_grow_buffers(struct trace *trace, uint64_t first, uint64_t step)
{
    uint64_t growth = first;
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        struct object *made = trace_object(trace, call->result.object);
        if (!made || !(call_makes_buffer(call) || call_api(call)->result_kind == OBJECT_SVM))
            continue;

        growth += step;
        made->size += growth;
        struct call *maker = trace_edit_call(trace, i);
        call_edit_value(maker, MEANS_SIZE)->number += growth;

        struct object *region = trace_object(trace, call_upload(maker)->object);
        if (region) {
            call_edit_upload(maker)->size += growth;
            region->size += growth;
        }
    }
}

/* ---- Sources */

void trace_add_prelude(struct trace *trace, uint32_t program, const char *prelude)
{
    SCOPED(source) source = program_source(trace, program);
    if (source.text) {
        g_autofree char *text = g_strconcat(prelude, "#line 1" LINE_KEPT, source.text, NULL);
        program_set_source(trace, program, text);
    }
}
