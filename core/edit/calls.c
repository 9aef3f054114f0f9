#include "core/edit/calls.h"

#include "api/opencl/table/calls.h"

static const struct value no_value;

bool call_makes_buffer(const struct call *call)
{
    bool is_maker =
        call->id == CALL_clCreateBuffer || call->id == CALL_clCreateBufferWithProperties;
    return is_maker && call->result.object;
}

bool call_sets_argument(const struct call *call)
{
    return call->id == CALL_clSetKernelArg || call->id == CALL_clSetKernelArgSVMPointer;
}

const struct value *call_upload(const struct call *call)
{
    int position = api_find_role(call->id, ROLE_READ_POINTER);
    return position == API_NONE ? &no_value : &call->arguments[position];
}

const struct value *call_scalar(const struct call *call)
{
    if (call->id != CALL_clSetKernelArg || call->arguments[clSetKernelArg_value].object)
        return &no_value;
    return &call->arguments[clSetKernelArg_value];
}

struct value *call_edit_argument(struct call *call, const char *name)
{
    return &call->arguments[api_find_parameter(call->id, name)];
}

void call_set_upload(struct call *call, GBytes *contents)
{
    struct value *upload = &call->arguments[api_find_role(call->id, ROLE_READ_POINTER)];
    const uint8_t *bytes = contents ? g_bytes_get_data(contents, NULL) : NULL;
    size_t size = bytes ? MIN(g_bytes_get_size(contents), upload->size) : 0;
    while (size > 0 && bytes[size - 1] == 0)
        size--;

    GBytes *trimmed = size > 0 ? g_bytes_new_from_bytes(contents, 0, size) : NULL;
    g_bytes_unref(upload->bytes);
    upload->bytes = trimmed;
    upload->exactness = DATA_EXACT;
}

void call_zero_scalar(struct call *call)
{
    size_t size = value_byte_count(call_scalar(call));
    g_autofree void *zeros = g_malloc0(size);
    value_replace(&call->arguments[clSetKernelArg_value], value_bytes(zeros, size));
}

/* ---- Dependence */

struct object_search {
    GHashTable *objects;
    bool made;
    bool found;
};

static bool set_has(GHashTable *objects, uint32_t object)
{
    return g_hash_table_contains(objects, GUINT_TO_POINTER(object));
}

static void find_mention(const struct mention *mention, void *context)
{
    struct object_search *search = context;
    search->found |= mention->made == search->made && set_has(search->objects, mention->object);
}

static void collect_mention(const struct mention *mention, void *context)
{
    struct object_search *search = context;
    if (mention->made == search->made)
        g_hash_table_add(search->objects, GUINT_TO_POINTER(mention->object));
}

static bool mentions_any(const struct call *call, GHashTable *objects, bool made)
{
    struct object_search search = {.objects = objects, .made = made};
    call_visit_objects(call, find_mention, &search);
    return search.found;
}

static void collect_objects(const struct call *call, GHashTable *objects, bool made)
{
    struct object_search search = {.objects = objects, .made = made};
    call_visit_objects(call, collect_mention, &search);
}

/* Going back from a launch, the first call seen for each of its arguments is the one in force. */
static bool is_setter_in_force(const struct call *call, const struct call *launch, GHashTable *seen)
{
    if (!call_has(launch, EFFECT_LAUNCH) || !call_sets_argument(call) || call->status != 0 ||
        call_value(call, MEANS_KERNEL)->object != call_value(launch, MEANS_KERNEL)->object)
        return false;
    return g_hash_table_add(seen, GSIZE_TO_POINTER(call_argument(call, "index")->number));
}

bool *trace_needed_calls(const struct trace *trace, uint64_t number)
{
    bool *needed = g_new0(bool, trace->calls.count + 1);
    const struct call *goal = trace_call(trace, number);
    if (!goal)
        return needed;

    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) arguments = g_hash_table_new(NULL, NULL);
    for (size_t i = trace_call_index(trace, number) + 1; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        bool builds = call_has(call, EFFECT_BUILD) &&
                      set_has(objects, call_value(call, MEANS_PROGRAM)->object);
        needed[i] = call == goal || builds || mentions_any(call, objects, true) ||
                    is_setter_in_force(call, goal, arguments);
        if (!needed[i])
            continue;

        /* A wait list needs nothing, as it can do without a lost event. */
        AUTO(call) bare = call_copy(call);
        if (call_has(bare, EFFECT_ENQUEUE) && api_find_parameter(bare->id, "wait_list") != API_NONE)
            value_clear(call_edit_argument(bare, "wait_list"));
        collect_objects(bare, objects, false);
        if (call->callback)
            g_hash_table_add(objects, GUINT_TO_POINTER(call->callback));
    }
    return needed;
}

/* False where that leaves a call which only waits with nothing to wait for. */
static bool drop_from_wait_list(struct call *call, GHashTable *lost)
{
    int position = api_find_parameter(call->id, "wait_list");
    if (position == API_NONE)
        return true;

    struct value left = {0};
    FOR_EACH (event, call->arguments[position].list) {
        if (!set_has(lost, event->object))
            value_append(&left, value_copy(event));
    }
    call->arguments[call_api(call)->parameters[position].length].number = left.list.count;
    value_replace(&call->arguments[position], left);

    bool only_waits = call->id == CALL_clWaitForEvents || call->id == CALL_clEnqueueWaitForEvents;
    return left.list.count > 0 || !only_waits;
}

struct trace *trace_with_calls(const struct trace *trace, const bool *keep)
{
    struct trace *copy = trace_copy(trace);
    g_autofree bool *kept = g_new0(bool, trace->calls.count + 1);
    g_autoptr(GHashTable) lost = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        kept[i] = keep[i] && !set_has(lost, call->callback);
        if (kept[i] && mentions_any(call, lost, false)) {
            struct call *edited = trace_edit_call(copy, i);
            kept[i] = drop_from_wait_list(edited, lost) && !mentions_any(edited, lost, false);
        }
        /* What a query gives, a platform or a device, is there without it. */
        if (!kept[i] && !call_has(call, EFFECT_QUERY))
            collect_objects(call, lost, true);
    }

    trace_keep_calls(copy, kept);
    trace_drop_unused(copy);
    return copy;
}

/* ---- Single changes */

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
    struct call *finish = call_new(CALL_clFinish);
    finish->thread = command->thread;
    finish->arguments[clFinish_queue] = value_copy(call_value(command, MEANS_QUEUE));
    trace_add_call(trace, finish);

    /* The fault comes while it waits. */
    finish->ended = 0;
}

size_t trace_maker_index(const struct trace *trace, uint32_t object)
{
    const struct call *maker = trace_maker(trace, object);
    return maker ? trace_call_index(trace, maker->began) : trace->calls.count;
}

bool trace_uses(const struct trace *trace, uint32_t object)
{
    FOR_EACH (call, trace->calls) {
        if (call_uses(*call, object))
            return true;
    }
    return false;
}

/* Cuts a region of the host's memory back to what the calls touch. */
static void fit_region(struct trace *trace, uint32_t id)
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

static void resize_with_pointer(struct trace *trace, size_t index, const char *name, uint64_t size)
{
    struct call *call = trace_edit_call(trace, index);
    call_edit_argument(call, "size")->number = size;

    struct value *pointer = call_edit_argument(call, name);
    if (pointer->kind != VALUE_POINTER)
        return;

    pointer->size = size;
    if (pointer->bytes)
        call_set_upload(call, pointer->bytes);
    fit_region(trace, pointer->object);
}

void trace_resize_buffer(struct trace *trace, size_t index, uint64_t size)
{
    uint32_t buffer = trace->calls.items[index]->result.object;
    trace_object(trace, buffer)->size = size;
    resize_with_pointer(trace, index, "host_ptr", size);

    for (size_t i = index + 1; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        bool transfers =
            call->id == CALL_clEnqueueReadBuffer || call->id == CALL_clEnqueueWriteBuffer;
        if (!transfers && call->id != CALL_clEnqueueFillBuffer)
            continue;

        uint64_t offset = call_argument(call, "offset")->number;
        if (call_argument(call, "buffer")->object != buffer || offset >= size ||
            call_argument(call, "size")->number <= size - offset)
            continue;

        if (transfers)
            resize_with_pointer(trace, i, "pointer", size - offset);
        else
            call_edit_argument(trace_edit_call(trace, i), "size")->number = size - offset;
    }
}
