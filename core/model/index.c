#include "core/model/index.h"

struct object_facts *model_find_object(const struct model *model, uint32_t id)
{
    const struct object *object = trace_object(model->trace, id);
    return object ? &model->objects[object - model->trace->objects.items] : NULL;
}

void history_add(struct history *history, uint64_t since, const struct call *cause)
{
    *list_add(history) = (struct history_entry){since, cause};
}

const struct call *history_at(const struct history *history, uint64_t number)
{
    size_t low = 0;
    size_t high = history->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (history->items[middle].since < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? history->items[low - 1].cause : NULL;
}
