#include "tests/unit/plain_model.h"

#include "api/opencl/table/types.h"

const struct call *plain_maker(const struct trace *trace, uint32_t object)
{
    FOR_EACH (call, trace->calls) {
        if (call_makes(*call, object))
            return *call;
    }
    return NULL;
}

static bool is_made_from(const struct trace *trace, const struct call *maker, uint32_t parent)
{
    while (maker->id == CALL_clCloneKernel)
        maker = plain_maker(trace, maker->arguments[0].object);
    return maker->arguments[0].object == parent;
}

bool plain_is_gone(const struct trace *trace, uint32_t object, uint64_t number)
{
    if (!plain_ended_by(trace, object, number))
        return false;

    FOR_EACH (other, trace->objects) {
        const struct call *maker = other->id > object ? plain_maker(trace, other->id) : NULL;
        if (maker && maker->began < number && is_made_from(trace, maker, object) &&
            !plain_is_gone(trace, other->id, number))
            return false;
    }
    return true;
}

const struct call *plain_ended_by(const struct trace *trace, uint32_t object, uint64_t number)
{
    int64_t references = 1;
    const struct call *end = NULL;
    for (size_t i = 0; i < trace_call_index(trace, number); i++) {
        const struct call *call = trace->calls.items[i];
        if (call->status != 0 || !call_uses(call, object))
            continue;

        const char *name = call_api(call)->name;
        if (g_str_has_prefix(name, "clRetain") &&
            !(end && plain_is_gone(trace, object, call->began)))
            references = MAX(references, 0) + 1 + (int64_t)call->repeats;
        if (g_str_has_prefix(name, "clRelease"))
            references -= 1 + (int64_t)call->repeats;
        if (call->id == CALL_clSVMFree && call_argument(call, "pointer")->object == object)
            references = 0;
        end = references > 0 ? NULL : end ?: call;
    }
    return end;
}

const struct call *plain_setter(const struct trace *trace, uint32_t kernel, uint64_t index,
                                uint64_t number)
{
    for (size_t i = trace_call_index(trace, number); i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call->id == CALL_clCloneKernel && call->result.object == kernel)
            kernel = call->arguments[0].object;
        if (call->id == CALL_clSetKernelArg && call->status == 0 &&
            call->arguments[0].object == kernel && call->arguments[1].number == index)
            return call;
    }
    return NULL;
}

bool plain_is_in_order(const struct trace *trace, uint32_t queue, uint64_t number)
{
    bool is_in_order = call_argument(plain_maker(trace, queue), "flags")->number == 0;
    for (size_t i = 0; i < trace_call_index(trace, number); i++) {
        const struct call *call = trace->calls.items[i];
        if (call->id == CALL_clSetCommandQueueProperty && call->status == 0 &&
            call->arguments[0].object == queue)
            is_in_order = !call_argument(call, "enable")->number;
    }
    return is_in_order;
}

static bool waits_directly(const struct trace *trace, const struct call *call,
                           const struct call *earlier)
{
    const struct value *events = call_argument(call, "wait_list");
    FOR_EACH (event, events->list) {
        if (call_makes(earlier, event->object))
            return true;
    }
    if (call->id == CALL_hostPoll)
        return call_makes(earlier, call->arguments[0].object);

    uint32_t queue = call_argument(call, "queue")->object;
    if (!call_has(earlier, EFFECT_ENQUEUE) || call_argument(earlier, "queue")->object != queue)
        return false;

    bool is_mark = call->id == CALL_clEnqueueMarkerWithWaitList ||
                   call->id == CALL_clEnqueueBarrierWithWaitList;
    return call->id == CALL_clFinish || (is_mark && events->list.count == 0) ||
           earlier->id == CALL_clEnqueueBarrierWithWaitList ||
           plain_is_in_order(trace, queue, call->began) ||
           plain_is_in_order(trace, queue, earlier->began);
}

bool *plain_awaited(const struct trace *trace, size_t index)
{
    bool *awaited = g_new0(bool, trace->calls.count);
    awaited[index] = true;
    for (size_t i = index + 1; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        bool waits =
            awaited[i] && call->status == 0 && call_has(call, EFFECT_ENQUEUE | EFFECT_WAIT);
        for (size_t j = 0; waits && j < i; j++) {
            const struct call *earlier = trace->calls.items[j];
            awaited[j] |= earlier->status == 0 && waits_directly(trace, call, earlier);
        }
    }
    return awaited;
}
