#include "api/cuda/model/order.h"

#include "api/cuda/table/calls.h"

/* What is known to come after the first command. */
struct followers {
    const struct model *model;
    GHashTable *objects; /* streams and events */
    bool has_legacy;
    bool has_blocking; /* any stream that the legacy stream waits for */
    bool has_host;
};

static bool is_legacy(const struct model *model, uint32_t stream)
{
    const struct call *maker = model_object(model, stream)->maker;
    return maker && maker->id == CALL_cuStreamLegacy;
}

static bool is_blocking(const struct model *model, uint32_t stream)
{
    const struct call *maker = model_object(model, stream)->maker;
    return maker && (maker->id != CALL_cuStreamCreate ||
                     !(maker->arguments[cuStreamCreate_flags].number & STREAM_NON_BLOCKING));
}

static bool follows(const struct followers *followers, const struct call *call)
{
    uint32_t stream = call_value(call, MEANS_QUEUE)->object;
    FOR_EACH (event, call_value(call, MEANS_WAIT_LIST)->list) {
        if (g_hash_table_contains(followers->objects, GUINT_TO_POINTER(event->object)))
            return true;
    }
    return followers->has_host ||
           g_hash_table_contains(followers->objects, GUINT_TO_POINTER(stream)) ||
           (followers->has_legacy && is_blocking(followers->model, stream)) ||
           (followers->has_blocking && is_legacy(followers->model, stream));
}

static void add_follower(struct followers *followers, const struct call *call)
{
    uint32_t stream = call_value(call, MEANS_QUEUE)->object;
    uint32_t event = call_value(call, MEANS_NEW_EVENT)->object;
    if (stream)
        g_hash_table_add(followers->objects, GUINT_TO_POINTER(stream));
    if (event)
        g_hash_table_add(followers->objects, GUINT_TO_POINTER(event));

    followers->has_legacy |= is_legacy(followers->model, stream);
    followers->has_blocking |= is_blocking(followers->model, stream);
    followers->has_host |= call_blocks(call) || call->id == CALL_hostPoll;
}

static bool waits_for_all(const struct call *call)
{
    return call->id == CALL_cuCtxSynchronize || call->id == CALL_cuMemFree ||
           call->id == CALL_cuModuleUnload || call_has(call, EFFECT_UNREPLAYABLE);
}

bool cuda_comes_before(const struct model *model, const struct call *first,
                       const struct call *second)
{
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    struct followers followers = {model, .objects = objects};
    add_follower(&followers, first);

    size_t end = trace_call_index(model->trace, second->began);
    for (size_t i = trace_call_index(model->trace, first->began) + 1;
         i < end && !followers.has_host; i++) {
        const struct call *call = model->trace->calls.items[i];
        followers.has_host |= waits_for_all(call);
        if (follows(&followers, call))
            add_follower(&followers, call);
    }
    return follows(&followers, second) || model_seen_complete(model, first, second->began);
}
