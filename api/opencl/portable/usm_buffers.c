#include "api/opencl/portable/usm_buffers.h"

#include "api/opencl/table/types.h"
#include "core/model/accesses.h"
#include "core/model/stored_pointers.h"

static bool is_region(const struct trace *trace, const struct value *pointer)
{
    return pointer->kind == VALUE_POINTER &&
           trace_object_kind(trace, pointer->object) == OBJECT_SVM;
}

/* ---- Whether they can */

bool usm_data_holds_pointers(const struct trace *trace)
{
    SCOPED(region_set) regions = region_set_of(trace);
    FOR_EACH (call, trace->calls) {
        SCOPED(id_list) pointed = region_set_pointed_to(&regions, *call);
        if (pointed.count > 0)
            return true;
    }
    return false;
}

static bool uses_freed_region(const struct model *model, const struct call *call)
{
    SCOPED(access_list) accesses = model_accesses(model, call);
    FOR_EACH (access, accesses) {
        if (trace_object_kind(model->trace, access->object) == OBJECT_SVM &&
            model_ended_by(model, access->object, call->began))
            return true;
    }
    return false;
}

static bool names_region(const struct trace *trace, const struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        const struct value *value = &call->arguments[i];
        if (is_region(trace, value) || is_region(trace, value_item(value, 0)))
            return true;
    }
    return false;
}

static bool is_start_or_null(const struct trace *trace, const struct value *pointer)
{
    return pointer->kind == VALUE_NULL || (is_region(trace, pointer) && pointer->number == 0);
}

/* A part of a buffer would not do for a pointer into one, as a kernel may reach back from there. */
static const char *hindrance_of(const struct model *model, const struct call *call)
{
    const struct trace *trace = model->trace;
    if (uses_freed_region(model, call))
        return "an allocation is used after it was freed";

    switch (call->id) {
    case CALL_clSetKernelArgSVMPointer:
        return is_start_or_null(trace, call_value(call, MEANS_ARGUMENT))
                   ? NULL
                   : "a kernel's argument is not the start of an allocation";
    case CALL_clSVMFree:
        return is_start_or_null(trace, call_value(call, MEANS_MEMORY))
                   ? NULL
                   : "what is freed is not the start of an allocation";
    case CALL_clEnqueueSVMMemcpy:
    case CALL_clEnqueueSVMMemFill:
        return names_region(trace, call) ? NULL : "a copy or fill lies in no allocation";
    default:
        return names_region(trace, call) ? "an allocation is given to other calls too" : NULL;
    }
}

const char *usm_buffers_hindrance(const struct trace *trace)
{
    AUTO(model) model = model_new(trace);
    FOR_EACH (call, trace->calls) {
        const char *hindrance = hindrance_of(model, *call);
        if (hindrance)
            return hindrance;
    }
    return usm_data_holds_pointers(trace) ? "data holds pointers" : NULL;
}

/* ---- Porting */

static void set(struct call *call, enum api_meaning meaning, struct value value)
{
    value_replace(&call->arguments[api_find_meaning(call->id, meaning)], value);
}

static void set_side(struct call *transfer, const struct trace *trace, const struct call *original,
                     enum api_meaning side, enum api_meaning offset)
{
    const struct value *pointer = call_value(original, side);
    if (is_region(trace, pointer)) {
        set(transfer, side, value_object(pointer->object));
        set(transfer, offset, value_number(pointer->number));
    } else {
        set(transfer, side, value_copy(pointer));
    }
}

static void port_copy(struct porting *porting, const struct call *call)
{
    const struct trace *trace = porting->original;
    call_id id = CALL_clEnqueueCopyBuffer;
    if (!is_region(trace, call_value(call, MEANS_TO)))
        id = CALL_clEnqueueReadBuffer;
    else if (!is_region(trace, call_value(call, MEANS_FROM)))
        id = CALL_clEnqueueWriteBuffer;

    struct call *copy = porting_add(porting, call, id);
    set_side(copy, trace, call, MEANS_TO, MEANS_TO_OFFSET);
    set_side(copy, trace, call, MEANS_FROM, MEANS_FROM_OFFSET);
    if (id == CALL_clEnqueueCopyBuffer && call_blocks(call))
        porting_add(porting, call, CALL_clFinish);
}

static void port_argument(struct porting *porting, const struct call *call)
{
    struct value handle = value_bytes(&(cl_mem){NULL}, sizeof(cl_mem));
    handle.object = call_value(call, MEANS_ARGUMENT)->object;

    struct call *setter = porting_add(porting, call, CALL_clSetKernelArg);
    set(setter, MEANS_SIZE, value_number(sizeof(cl_mem)));
    set(setter, MEANS_ARGUMENT, handle);
}

bool usm_buffers_port(struct porting *porting, const struct call *call)
{
    uint32_t freed = call_value(call, MEANS_MEMORY)->object;
    switch (call->id) {
    case CALL_clSVMAlloc:
        porting_add(porting, call, CALL_clCreateBuffer)->arguments[clCreateBuffer_flags].number =
            CL_MEM_READ_WRITE;
        if (trace_object(porting->trace, call->result.object))
            trace_object(porting->trace, call->result.object)->kind = OBJECT_MEM;
        return true;
    case CALL_clSVMFree:
        if (freed)
            porting_add(porting, call, CALL_clReleaseMemObject)->arguments[clReleaseMemObject_mem] =
                value_object(freed);
        return true;
    case CALL_clSetKernelArgSVMPointer:
        port_argument(porting, call);
        return true;
    case CALL_clEnqueueSVMMemcpy:
        port_copy(porting, call);
        return true;
    case CALL_clEnqueueSVMMemFill:
        set_side(porting_add(porting, call, CALL_clEnqueueFillBuffer), porting->original, call,
                 MEANS_TO, MEANS_TO_OFFSET);
        return true;
    default:
        return false;
    }
}
