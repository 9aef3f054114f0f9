#include "core/model/stored_pointers.h"

struct region_set region_set_of(const struct trace *trace)
{
    struct region_set set = {.lowest = UINT64_MAX};
    FOR_EACH (object, trace->objects) {
        if (object->kind != OBJECT_SVM || !object->address)
            continue;

        *list_add(&set.regions) = object;
        set.lowest = MIN(set.lowest, object->address);
        set.highest = MAX(set.highest, object->address + object->size);
    }
    return set;
}

void region_set_clear(struct region_set *set)
{
    g_free(set->regions.items);
}

static void search(const struct region_set *set, GBytes *contents, struct id_list *found)
{
    size_t size = 0;
    const char *bytes = contents && set->regions.count ? g_bytes_get_data(contents, &size) : NULL;
    for (uint64_t word, at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if (word < set->lowest || word > set->highest)
            continue;

        FOR_EACH (region, set->regions) {
            if (word - (*region)->address <= (*region)->size)
                id_list_include(found, (*region)->id);
        }
    }
}

struct id_list region_set_pointed_to(const struct region_set *set, const struct call *call)
{
    struct id_list found = {0};
    const struct value *argument = call_value(call, MEANS_ARGUMENT);
    search(set, argument->object ? NULL : argument->bytes, &found);
    search(set, call_value(call, MEANS_FROM)->bytes, &found);

    /* The bytes of the host's own store stand with its target. */
    if (call->id == CALL_hostWrite)
        search(set, call->arguments[hostWrite_pointer].bytes, &found);
    return found;
}

bool trace_lost_pointed_region(const struct trace *part, const struct trace *whole)
{
    SCOPED(region_set) set = region_set_of(whole);
    for (size_t i = 0; set.regions.count > 0 && i < part->calls.count; i++) {
        SCOPED(id_list) pointed = region_set_pointed_to(&set, part->calls.items[i]);
        FOR_EACH (id, pointed) {
            if (!trace_object(part, *id))
                return true;
        }
    }
    return false;
}
