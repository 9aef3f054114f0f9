#include "collector/handler/reader/regions.h"

enum {
    MOST_CHECKED = 4096
};

static int compare_address(const void *a, const void *b)
{
    uint64_t first = (*(struct value *const *)a)->number;
    uint64_t second = (*(struct value *const *)b)->number;
    return (first > second) - (first < second);
}

void regions_place(struct reading *reading)
{
    g_autoptr(GPtrArray) pointers = g_ptr_array_new();
    FOR_EACH (step, reading->steps) {
        for (int i = 0; i < call_api(step->call)->parameter_count; i++) {
            if (region_is_unplaced(&step->call->arguments[i]))
                g_ptr_array_add(pointers, &step->call->arguments[i]);
        }
    }
    g_ptr_array_sort(pointers, compare_address);

    struct object *region = NULL;
    for (size_t i = 0; i < pointers->len; i++) {
        struct value *pointer = pointers->pdata[i];
        if (!region || pointer->number - region->address >= region->size) {
            region = trace_add_object(reading->trace, OBJECT_HOST);
            region->address = pointer->number;
        }

        pointer->object = region->id;
        pointer->number -= region->address;
        region->size = MAX(region->size, pointer->number + MAX(pointer->size, 1));
    }
}

static bool is_gone(const struct reading *reading, const struct value *pointer)
{
    const struct object *region = trace_object(reading->trace, pointer->object);
    if (pointer->kind != VALUE_POINTER || pointer->size == 0 || !region ||
        region->kind != OBJECT_HOST || !region->address)
        return false;

    uint64_t start = reading_address(reading, pointer);
    return reading_is_unmapped(reading, start) ||
           reading_is_unmapped(reading, start + pointer->size - 1);
}

static void add_free(struct reading *reading, uint32_t region, uint64_t began, uint32_t thread)
{
    struct call *call = reading_add(reading, CALL_hostFree, began, thread);
    call->arguments[hostFree_pointer] = value_pointer(region, 0, 0, NULL);
}

static bool is_stand_in(const struct step *step)
{
    return !step->record || (step->record->flags & RECORD_STAND_IN);
}

/* Backwards, so that each region is met first at the last call that was given it. */
static void note_lost_transfers(struct reading *reading, GHashTable *checked)
{
    for (size_t i = reading->steps.count; i-- > 0 && g_hash_table_size(checked) < MOST_CHECKED;) {
        struct step step = reading->steps.items[i];
        if (!step.outstanding || !step.call->ended || is_stand_in(&step))
            continue;

        for (int position = 0; position < call_api(step.call)->parameter_count; position++) {
            const struct value *pointer = &step.call->arguments[position];
            if (pointer->kind == VALUE_POINTER &&
                g_hash_table_add(checked, GUINT_TO_POINTER(pointer->object)) &&
                is_gone(reading, pointer))
                add_free(reading, pointer->object, step.call->began + 1, step.call->thread);
        }
    }
}

/* Memory that a buffer uses was still there for the launches that finished. */
static void note_lost_buffers(struct reading *reading, GHashTable *checked,
                              const struct call *launch)
{
    const struct model *model = reading->model;
    for (size_t i = model->object_count; i-- > 0 && g_hash_table_size(checked) < MOST_CHECKED;) {
        uint32_t id = model->trace->objects.items[i].id;
        const struct object_facts *buffer = model_object(model, id);
        if (!buffer->host || model_ended_by(model, id, launch->began))
            continue;

        if (g_hash_table_add(checked, GUINT_TO_POINTER(buffer->host->object)) &&
            is_gone(reading, buffer->host))
            add_free(reading, buffer->host->object,
                     MAX(launch->began - 1, buffer->maker->began + 1), launch->thread);
    }
}

void regions_note_lost(struct reading *reading, const struct inflight_calls *inflight)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    note_lost_transfers(reading, checked);
    if (inflight->earliest_launch)
        note_lost_buffers(reading, checked, inflight->earliest_launch);
}
