#include "api/cuda/export/plan/calls.h"

#include "api/cuda/table/calls.h"
#include "core/edit/calls.h"

/* ---- Preparing */

static struct value host_copy_of(struct trace *trace, const struct value *pointer)
{
    struct object *region = trace_add_object(trace, OBJECT_HOST);
    region->size = pointer->size;
    return value_pointer(region->id, 0, pointer->size, pointer->bytes);
}

static struct call *copy_for_store(struct trace *trace, const struct call *store)
{
    const struct value *stored = call_upload(store);
    struct call *copy = call_new(CALL_cuMemcpy);
    copy->began = store->began;
    copy->ended = store->ended;
    copy->arguments[cuMemcpy_blocking] = value_number(true);
    copy->arguments[cuMemcpy_to] =
        value_pointer(stored->object, stored->number, stored->size, NULL);
    copy->arguments[cuMemcpy_from] = host_copy_of(trace, stored);
    copy->arguments[cuMemcpy_size] = value_number(stored->size);
    return copy;
}

void calls_prepare(struct trace *trace)
{
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        const struct value *upload = call_upload(call);
        if (trace_object_kind(trace, upload->object) != OBJECT_SVM)
            continue;

        if (call->id == CALL_hostWrite) {
            trace_replace_call(trace, i, copy_for_store(trace, call));
        } else if (upload->bytes) {
            struct value copy = host_copy_of(trace, upload);
            value_replace(call_edit_upload(trace_edit_call(trace, i)), copy);
        }
    }

    /* Threads would have to share a context, and the order of their calls is all that matters. */
    for (size_t i = 0; i < trace->calls.count; i++) {
        if (trace->calls.items[i]->thread != 0)
            trace_edit_call(trace, i)->thread = 0;
    }
}

/* ---- Single calls */

static bool makes_what_is_unused(const struct listing *listing, const struct call *call)
{
    const struct variable *made = variable_of(
        &listing->variables, call->result.object ?: call_value(call, MEANS_NEW_EVENT)->object);
    return made ? made->uses == 0 : call->id == CALL_cuEventRecord;
}

bool call_is_idle(const struct listing *listing, const struct call *call)
{
    if (call->began == listing->fault->call_number)
        return false;

    const struct value *upload = call_upload(call);
    bool restores_nothing = call->restores && upload->exactness == DATA_MISSING && !upload->bytes;
    bool is_set_up = call->id == CALL_cuInit || call->id == CALL_cuStreamLegacy ||
                     call_api(call)->result_kind == OBJECT_CONTEXT;
    bool stays_on_host = pointer_is_on_host(listing, call_value(call, MEANS_TO)) &&
                         pointer_is_on_host(listing, call_value(call, MEANS_FROM));
    bool has_failed = call->status != 0 && !cuda_status_is_sticky(call->status);
    return is_set_up || restores_nothing || stays_on_host || has_failed ||
           call_has(call, EFFECT_HOST) || makes_what_is_unused(listing, call);
}

const struct variable *made_variable(const struct listing *listing, const struct value *value)
{
    const struct variable *variable = variable_of(&listing->variables, value->object);
    return variable && variable->is_made ? variable : NULL;
}

const struct variable *call_stream(const struct listing *listing, const struct call *call)
{
    return made_variable(listing, call_value(call, MEANS_QUEUE));
}

bool pointer_is_on_host(const struct listing *listing, const struct value *pointer)
{
    return trace_object_kind(listing->trace, pointer->object) == OBJECT_HOST;
}

static struct rows rows_of_box(const struct value *shape)
{
    uint64_t to_pitch = value_item(shape, COPY_TO_PITCH)->number;
    uint64_t from_pitch = value_item(shape, COPY_FROM_PITCH)->number;
    return (struct rows){
        .width = value_item(shape, COPY_WIDTH)->number,
        .height = value_item(shape, COPY_HEIGHT)->number,
        .depth = value_item(shape, COPY_DEPTH)->number,
        .to_pitch = to_pitch,
        .to_slice = to_pitch * value_item(shape, COPY_TO_HEIGHT)->number,
        .from_pitch = from_pitch,
        .from_slice = from_pitch * value_item(shape, COPY_FROM_HEIGHT)->number,
    };
}

struct rows rows_of(const struct call *call)
{
    if (call->id == CALL_cuMemcpy3D)
        return rows_of_box(&call->arguments[cuMemcpy3D_shape]);

    uint64_t width = call->arguments[cuMemset2D_width].number;
    uint64_t pitch = call->arguments[cuMemset2D_pitch].number;
    uint64_t extent = MAX(call->arguments[cuMemset2D_extent].number, width);
    return (struct rows){width, pitch ? (extent - width) / pitch + 1 : 1, 1, .to_pitch = pitch};
}

uint32_t fill_pattern(const struct call *fill, unsigned *size)
{
    const struct value *pattern = call_argument(fill, "pattern");
    size_t given = value_byte_count(pattern);
    *size = given == sizeof(uint32_t) || given == sizeof(uint16_t) ? given : 1;

    uint32_t bits = 0;
    if (given > 0)
        memcpy(&bits, g_bytes_get_data(pattern->bytes, NULL), *size);
    return bits;
}
