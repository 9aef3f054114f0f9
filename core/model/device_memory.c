#include "core/model/device_memory.h"

void id_list_clear(struct id_list *ids)
{
    g_free(TAKE(*ids).items);
}

bool id_list_has(const struct id_list *ids, uint32_t id)
{
    FOR_EACH (item, *ids) {
        if (*item == id)
            return true;
    }
    return false;
}

void id_list_include(struct id_list *ids, uint32_t id)
{
    if (!id_list_has(ids, id))
        *list_add(ids) = id;
}

struct id_list model_device_memory(const struct model *model, const struct call *call)
{
    struct id_list ids = {0};
    bool has_shared_region = call_api_model(call)->has_one_address_space;
    SCOPED(access_list) accesses = model_accesses(model, call);
    FOR_EACH (access, accesses) {
        enum object_kind kind = trace_object_kind(model->trace, access->whole);
        has_shared_region |= kind == OBJECT_SVM;
        if (kind == OBJECT_MEM || kind == OBJECT_SVM)
            id_list_include(&ids, access->whole);
    }
    if (!has_shared_region || !call_has(call, EFFECT_LAUNCH))
        return ids;

    FOR_EACH (object, model->trace->objects) {
        if (object->kind == OBJECT_SVM && model_is_live(model, object->id, call->began))
            id_list_include(&ids, object->id);
    }
    return ids;
}
