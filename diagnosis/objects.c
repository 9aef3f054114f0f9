#include "diagnosis/objects.h"

#include "api/opencl/table/types.h"

enum {
    LONGEST_ANCESTRY = 16 /* a stranger's trace may have objects that are made from each other */
};

bool is_buffer(const struct diagnosis_context *context, uint32_t object)
{
    const struct call *maker = maker_of(context, object);
    return maker && (maker->id == CALL_clCreateBuffer || maker->id == CALL_clCreateSubBuffer ||
                     maker->id == CALL_clCreateBufferWithProperties);
}

bool is_image(const struct diagnosis_context *context, uint32_t object)
{
    const struct call *maker = maker_of(context, object);
    return maker && api_find_role(maker->id, ROLE_IMAGE_FORMAT) != API_NONE;
}

static const struct value *made_with(const struct diagnosis_context *context, uint32_t object,
                                     const char *parameter)
{
    static const struct value none;
    const struct call *maker = maker_of(context, object);
    return maker ? call_argument(maker, parameter) : &none;
}

uint64_t memory_size(const struct diagnosis_context *context, uint32_t object)
{
    const struct call *maker = maker_of(context, object);
    if (maker && maker->id == CALL_clCreateSubBuffer)
        return value_item(&maker->arguments[clCreateSubBuffer_region], 1)->number;
    return made_with(context, object, "size")->number;
}

uint64_t memory_flags(const struct diagnosis_context *context, uint32_t object)
{
    return made_with(context, object, "flags")->number;
}

uint32_t whole_buffer(const struct diagnosis_context *context, uint32_t object, uint64_t *offset)
{
    const struct call *maker = maker_of(context, object);
    if (!maker || maker->id != CALL_clCreateSubBuffer)
        return object;

    if (offset)
        *offset += value_item(&maker->arguments[clCreateSubBuffer_region], 0)->number;
    return maker->arguments[clCreateSubBuffer_buffer].object;
}

const struct value *host_memory_of(const struct diagnosis_context *context, uint32_t object)
{
    const struct value *pointer = made_with(context, object, "host_ptr");
    bool is_in_place = memory_flags(context, object) & CL_MEM_USE_HOST_PTR;
    return is_in_place && pointer->kind == VALUE_POINTER ? pointer : NULL;
}

static uint32_t parent_of(const struct diagnosis_context *context, uint32_t object)
{
    static const char *const parents[] = {"context", "queue", "buffer", "program", "kernel"};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
        if (made_with(context, object, parents[i])->object)
            return made_with(context, object, parents[i])->object;
    }
    return 0;
}

uint32_t context_of(const struct diagnosis_context *context, uint32_t object)
{
    for (int step = 0; object && step < LONGEST_ANCESTRY; step++) {
        if (trace_object_kind(context->trace, object) == OBJECT_CONTEXT)
            return object;
        object = parent_of(context, object);
    }
    return 0;
}

bool is_out_of_order(const struct diagnosis_context *context, uint32_t queue)
{
    const struct call *maker = maker_of(context, queue);
    return maker && call_makes_out_of_order_queue(maker);
}

const char *kernel_name(const struct diagnosis_context *context, const struct call *call)
{
    const struct object *kernel =
        trace_object(context->trace, call_value(call, MEANS_KERNEL)->object);
    return kernel ? kernel->name : NULL;
}

bool is_argument_setter(const struct call *call)
{
    return call->id == CALL_clSetKernelArg || call->id == CALL_clSetKernelArgSVMPointer;
}

const struct call *find_second_setting_thread(const struct diagnosis_context *context)
{
    g_autoptr(GHashTable) first_setters = g_hash_table_new(NULL, NULL);
    FOR_EACH (call, context->trace->calls) {
        if (!is_argument_setter(*call) || (*call)->restores)
            continue;

        void *kernel = GUINT_TO_POINTER((*call)->arguments[clSetKernelArg_kernel].object);
        const struct call *first = g_hash_table_lookup(first_setters, kernel);
        if (!first)
            g_hash_table_insert(first_setters, kernel, (void *)*call);
        else if (first->thread != (*call)->thread)
            return *call;
    }
    return NULL;
}

/* ---- Completion */

/* The queues and events whose completion implies a command's. */
static bool follows_any(const struct call *call, GHashTable *followers)
{
    if (g_hash_table_contains(followers, GUINT_TO_POINTER(call_value(call, MEANS_QUEUE)->object)))
        return true;

    FOR_EACH (event, call_value(call, MEANS_WAIT_LIST)->list) {
        if (g_hash_table_contains(followers, GUINT_TO_POINTER(event->object)))
            return true;
    }
    return call->id == CALL_hostPoll &&
           g_hash_table_contains(followers, GUINT_TO_POINTER(call->arguments[0].object));
}

static void add_follower(GHashTable *followers, uint32_t object)
{
    if (object)
        g_hash_table_add(followers, GUINT_TO_POINTER(object));
}

/* It takes every queue as in order, so that it errs towards "complete", which blames nobody. */
bool is_seen_complete(const struct diagnosis_context *context, const struct call *command,
                      uint64_t number)
{
    const struct trace *trace = context->trace;
    g_autoptr(GHashTable) followers = g_hash_table_new(NULL, NULL);

    size_t end = trace_call_index(trace, number);
    for (size_t i = trace_call_index(trace, command->began); i < end; i++) {
        const struct call *call = trace->calls.items[i];
        if (call != command && !follows_any(call, followers))
            continue;
        if (call_blocks(call) && call_succeeded(call))
            return true;

        add_follower(followers, call_value(call, MEANS_QUEUE)->object);
        add_follower(followers, call_argument(call, "event")->object);
    }
    return false;
}

bool has_call(const struct trace *trace, unsigned effects)
{
    FOR_EACH (call, trace->calls) {
        if (call_has(*call, effects))
            return true;
    }
    return false;
}

bool has_foreign_calls(const struct diagnosis_context *context)
{
    return has_call(context->trace, EFFECT_UNREPLAYABLE);
}

bool is_data_exact(const struct diagnosis_context *context)
{
    FOR_EACH (call, context->trace->calls) {
        for (int i = 0; i < call_api(*call)->parameter_count; i++) {
            if ((*call)->arguments[i].exactness != DATA_EXACT)
                return false;
        }
    }
    return true;
}
