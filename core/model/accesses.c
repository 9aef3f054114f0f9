#include "core/model/accesses.h"

#include "core/model/launch.h"
#include "core/model/objects.h"

/* It reaches from `offset` to the object's end, unless `size` is given. */
static void add_access(const struct model *model, struct access_list *accesses,
                       struct access access)
{
    const struct object_facts *memory = model_object(model, access.object);
    if (!memory->whole)
        return;

    access.size = access.size ?: memory->size - MIN(access.offset, memory->size);
    access.whole = memory->whole;
    access.offset += memory->offset;
    *list_add(accesses) = access;
}

static struct access stated_access(const struct call *call, enum api_meaning memory,
                                   enum api_meaning offset)
{
    const struct value *value = call_value(call, memory);
    uint64_t size = call_value(call, MEANS_SIZE)->number;
    bool is_pointer = value->kind == VALUE_POINTER;
    return (struct access){
        .object = value->object,
        .offset = is_pointer ? value->number : call_value(call, offset)->number,
        .size = size ?: value->size,
        .reads = memory != MEANS_TO,
        .writes = memory == MEANS_TO,
        .is_exact = size || (call_has(call, EFFECT_HOST) && value->size),
        .argument = API_NONE,
    };
}

static void add_launch(const struct model *model, const struct call *call,
                       struct access_list *accesses)
{
    SCOPED(launch) launch = {0};
    model_launch(model, call, &launch);
    for (size_t i = 0; i < launch.arguments.count; i++) {
        uint32_t object = launch.arguments.items[i].value->object;
        struct access access = {.object = object, .reads = true, .argument = (int)i};
        access.writes = !model_object(model, object)->is_read_only;
        add_access(model, accesses, access);
    }
}

struct access_list model_accesses(const struct model *model, const struct call *call)
{
    struct access_list accesses = {0};
    if (call->status != 0)
        return accesses;

    if (call_has(call, EFFECT_LAUNCH)) {
        add_launch(model, call, &accesses);
    } else if (call_has(call, EFFECT_MAP)) {
        struct access access = stated_access(call, MEANS_MEMORY, MEANS_OFFSET);
        access.writes = call_api_model(call)->maps_for_writing(call);
        access.is_exact = false;
        add_access(model, &accesses, access);
    } else {
        add_access(model, &accesses, stated_access(call, MEANS_FROM, MEANS_FROM_OFFSET));
        struct access written = stated_access(call, MEANS_TO, MEANS_TO_OFFSET);
        if (call_has(call, EFFECT_CREATE) && accesses.count > 0)
            written.object = call->result.object;
        add_access(model, &accesses, written);
    }
    return accesses;
}

void access_list_clear(struct access_list *accesses)
{
    g_free(accesses->items);
    *accesses = (struct access_list){0};
}
