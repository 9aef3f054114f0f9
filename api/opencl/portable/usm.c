#include "api/opencl/portable/usm.h"

#include "api/opencl/portable/usm_buffers.h"
#include "api/opencl/table/types.h"

static bool is_setting_for_usm(const struct call *call)
{
    return call->id == CALL_clSetKernelExecInfo &&
           is_usm_setting(call->arguments[clSetKernelExecInfo_name].number);
}

bool trace_uses_usm(const struct trace *trace)
{
    FOR_EACH (call, trace->calls) {
        if (is_usm_call((*call)->id) || is_setting_for_usm(*call))
            return true;
    }
    return false;
}

bool trace_wants_guards(const struct trace *trace)
{
    FOR_EACH (object, trace->objects) {
        if (object->guarded && object->kind != OBJECT_HOST)
            return true;
    }
    return false;
}

static bool points_into_usm(struct porting *porting, const struct value *pointer)
{
    const struct call *maker = model_object(porting_model(porting), pointer->object)->maker;
    return pointer->kind == VALUE_POINTER && maker && is_usm_call(maker->id);
}

static void fill_with_byte(struct porting *porting, const struct call *call, call_id id)
{
    uint8_t byte = call->arguments[clEnqueueMemsetINTEL_byte].number;
    struct value *arguments = porting_add(porting, call, id)->arguments;
    arguments[api_find_parameter(id, "pattern")] = value_bytes(&byte, sizeof byte);
    arguments[api_find_parameter(id, "pattern_size")] = value_number(sizeof byte);
}

/* ---- As it is */

/* Checkpoints and edits add calls on SVM, whatever made the memory. */
static bool keep_usm(struct porting *porting, const struct call *call)
{
    /* The extension has dropped this call, and PoCL never had it. */
    if (call->id == CALL_clEnqueueMemsetINTEL && call_succeeded(call)) {
        fill_with_byte(porting, call, CALL_clEnqueueMemFillINTEL);
        return true;
    }

    bool copies = call->id == CALL_clEnqueueSVMMemcpy &&
                  (points_into_usm(porting, call_value(call, MEANS_TO)) ||
                   points_into_usm(porting, call_value(call, MEANS_FROM)));
    bool frees =
        call->id == CALL_clSVMFree && points_into_usm(porting, call_value(call, MEANS_MEMORY));
    if (copies || frees)
        porting_add(porting, call, copies ? CALL_clEnqueueMemcpyINTEL : CALL_clMemFreeINTEL);
    return copies || frees;
}

/* ---- As SVM */

/* One with no arguments yet, in the place of `like`. */
static struct call *add_beside(struct porting *porting, const struct call *like, call_id id)
{
    struct call *call = call_new(id);
    call->began = like->began;
    call->ended = like->ended ?: like->began;
    call->thread = like->thread;
    call->callback = like->callback;
    *list_add(&porting->trace->calls) = call;
    return call;
}

static bool may_wait(struct porting *porting, const struct call *call)
{
    return !call->callback && !model_has_unset_events(porting_model(porting), call->began);
}

/* The queue of the first command after the call that is in that context; or 0. */
static uint32_t next_queue(struct porting *porting, const struct call *call, uint32_t context)
{
    const struct trace *trace = porting->original;
    const struct model *model = porting_model(porting);
    for (size_t i = trace_call_index(trace, call->began); i < trace->calls.count; i++) {
        uint32_t queue = call_value(trace->calls.items[i], MEANS_QUEUE)->object;
        if (model_is_live(model, queue, call->began) &&
            model_object(model, queue)->context == context)
            return queue;
    }
    return 0;
}

static void copy_host_write(struct porting *porting, const struct call *write)
{
    const struct value *pointer = &write->arguments[hostWrite_pointer];
    const struct object_facts *region = model_object(porting_model(porting), pointer->object);
    uint64_t size = MIN(pointer->size, region->size - MIN(pointer->number, region->size));
    uint32_t queue = size > 0 ? next_queue(porting, write, region->context) : 0;
    if (!queue)
        return;

    struct object *source = trace_add_object(porting->trace, OBJECT_HOST);
    source->size = MAX(size, value_byte_count(pointer));
    struct value from = value_pointer(source->id, 0, size, pointer->bytes);
    from.exactness = pointer->exactness;

    struct value *arguments = add_beside(porting, write, CALL_clEnqueueSVMMemcpy)->arguments;
    arguments[clEnqueueSVMMemcpy_queue] = value_object(queue);
    arguments[clEnqueueSVMMemcpy_blocking] = value_number(may_wait(porting, write));
    arguments[clEnqueueSVMMemcpy_to] = value_pointer(pointer->object, pointer->number, size, NULL);
    arguments[clEnqueueSVMMemcpy_from] = from;
    arguments[clEnqueueSVMMemcpy_size] = value_number(size);
    arguments[clEnqueueSVMMemcpy_wait_count] = value_number(0);
}

static void finish_queues(struct porting *porting, const struct call *free_call)
{
    const struct model *model = porting_model(porting);
    FOR_EACH (queue, porting->original->objects) {
        if (queue->kind == OBJECT_QUEUE && model_is_live(model, queue->id, free_call->began) &&
            model_object(model, queue->id)->context == call_value(free_call, MEANS_CONTEXT)->object)
            add_beside(porting, free_call, CALL_clFinish)->arguments[clFinish_queue] =
                value_object(queue->id);
    }
}

static bool port_to_svm(struct porting *porting, const struct call *call)
{
    switch (call->id) {
    case CALL_clHostMemAllocINTEL:
    case CALL_clDeviceMemAllocINTEL:
    case CALL_clSharedMemAllocINTEL:
        porting_add(porting, call, CALL_clSVMAlloc)->arguments[clSVMAlloc_flags] =
            value_number(CL_MEM_READ_WRITE);
        return true;
    case CALL_clMemBlockingFreeINTEL:
    case CALL_clMemFreeINTEL:
        if (call->id == CALL_clMemBlockingFreeINTEL && may_wait(porting, call))
            finish_queues(porting, call);
        porting_add(porting, call, CALL_clSVMFree);
        return true;
    case CALL_clSetKernelArgMemPointerINTEL:
        porting_add(porting, call, CALL_clSetKernelArgSVMPointer);
        return true;
    case CALL_clEnqueueMemcpyINTEL:
        porting_add(porting, call, CALL_clEnqueueSVMMemcpy);
        return true;
    case CALL_clEnqueueMemFillINTEL:
        porting_add(porting, call, CALL_clEnqueueSVMMemFill);
        return true;
    case CALL_clEnqueueMemsetINTEL:
        fill_with_byte(porting, call, CALL_clEnqueueSVMMemFill);
        return true;
    case CALL_clEnqueueMigrateMemINTEL:
    case CALL_clEnqueueMemAdviseINTEL:
        porting_add(porting, call, CALL_clEnqueueMarkerWithWaitList);
        return true;
    case CALL_hostWrite:
        if (!points_into_usm(porting, &call->arguments[hostWrite_pointer]))
            return false;
        copy_host_write(porting, call);
        return true;
    default:
        return is_setting_for_usm(call);
    }
}

/* SVM has no setting for all allocations, so each launch gets a list of those that are live. */
static bool list_regions(struct porting *porting, const struct call *call)
{
    if (!call_has(call, EFFECT_LAUNCH))
        return false;

    SCOPED(value) regions = {0};
    FOR_EACH (region, porting->original->objects) {
        if (region->kind == OBJECT_SVM &&
            model_is_live(porting_model(porting), region->id, call->began))
            value_append(&regions, value_pointer(region->id, 0, 0, NULL));
    }
    if (regions.list.count == 0)
        return false;

    struct value *arguments = add_beside(porting, call, CALL_clSetKernelExecInfo)->arguments;
    arguments[clSetKernelExecInfo_kernel] = value_copy(call_value(call, MEANS_KERNEL));
    arguments[clSetKernelExecInfo_name] = value_number(CL_KERNEL_EXEC_INFO_SVM_PTRS);
    arguments[clSetKernelExecInfo_size] = value_number(regions.list.count * sizeof(void *));
    arguments[clSetKernelExecInfo_value] = TAKE(regions);
    return false;
}

/* ---- All of it */

static void rewrite(struct trace *trace, api_porter *port)
{
    AUTO(trace) before = trace_copy(trace);
    FOR_EACH (call, trace->calls)
        call_free((struct call *)*call);
    trace->calls.count = 0;

    struct porting porting = {.original = before, .trace = trace};
    FOR_EACH (call, before->calls) {
        if (!port(&porting, *call))
            *list_add(&trace->calls) = call_share(*call);
    }
    g_clear_pointer(&porting.model, model_free);
}

const char *trace_rewrite_usm(struct trace *trace, enum usm_form form)
{
    rewrite(trace, form == USM_ITSELF ? keep_usm : port_to_svm);
    if (form == USM_ITSELF)
        return NULL;

    const char *hindrance = form == USM_AS_BUFFERS ? usm_buffers_hindrance(trace) : NULL;
    if (form == USM_AS_BUFFERS && !hindrance)
        rewrite(trace, usm_buffers_port);
    else if (usm_data_holds_pointers(trace))
        rewrite(trace, list_regions);
    return hindrance;
}
