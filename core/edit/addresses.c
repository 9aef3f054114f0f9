#include "core/edit/addresses.h"

#include "core/model/model.h"

struct reach {
    const struct trace *trace;
    LIST_OF(const struct object *) made; /* before the launch, in that order */
    uint64_t lowest;
    uint64_t highest;
    struct id_list reached;
};

/* An address may be given out again after a free, so the latest memory wins. */
static void follow_addresses(struct reach *reach, GBytes *contents)
{
    size_t size = 0;
    const char *bytes = contents ? g_bytes_get_data(contents, &size) : NULL;
    for (uint64_t word, at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        for (size_t i = reach->made.count;
             word >= reach->lowest && word < reach->highest && i-- > 0;) {
            const struct object *memory = reach->made.items[i];
            if (word - memory->address < memory->size) {
                id_list_include(&reach->reached, memory->id);
                break;
            }
        }
    }
}

static void find_memory(struct reach *reach, const struct call *launch)
{
    AUTO(model) model = model_new(reach->trace);
    uint32_t module = model_object(model, call_value(launch, MEANS_KERNEL)->object)->parent;
    for (size_t i = 0; i < trace_call_index(reach->trace, launch->began); i++) {
        const struct call *call = reach->trace->calls.items[i];
        const struct object *made = trace_object(reach->trace, call->result.object);
        if (!made || made->kind != OBJECT_SVM)
            continue;

        *list_add(&reach->made) = made;
        reach->lowest = MIN(reach->lowest, MAX(made->address, 1));
        reach->highest = MAX(reach->highest, made->address + made->size);
        if (module && call_value(call, MEANS_PROGRAM)->object == module)
            id_list_include(&reach->reached, made->id);
    }
}

static void follow_contents(struct reach *reach, const struct snapshot *before, uint32_t memory)
{
    FOR_EACH (contents, before->contents) {
        g_autoptr(GBytes) recorded =
            contents->object == memory ? contents_as_recorded(reach->trace, before, contents->bytes)
                                       : NULL;
        follow_addresses(reach, recorded);
    }
}

struct id_list launch_reached_memory(const struct trace *trace, const struct call *launch,
                                     const struct snapshot *before)
{
    struct reach reach = {trace, .lowest = UINT64_MAX};
    find_memory(&reach, launch);
    FOR_EACH (argument, call_value(launch, MEANS_ARGUMENTS)->list) {
        if (argument->object)
            id_list_include(&reach.reached, argument->object);
        follow_addresses(&reach, argument->bytes);
    }

    for (size_t i = 0; before && i < reach.reached.count; i++)
        follow_contents(&reach, before, reach.reached.items[i]);
    g_free(reach.made.items);
    return reach.reached;
}

GBytes *contents_as_recorded(const struct trace *trace, const struct snapshot *before,
                             GBytes *contents)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(contents, &size);
    char *copy = NULL;
    FOR_EACH (placement, before->placements) {
        const struct object *memory = trace_object(trace, placement->object);
        if (!memory || memory->kind != OBJECT_SVM || memory->address == placement->address)
            continue;

        for (uint64_t word, at = 0; at + sizeof word <= size; at += sizeof word) {
            memcpy(&word, bytes + at, sizeof word);
            if (word - placement->address >= placement->size)
                continue;

            word += memory->address - placement->address;
            copy = copy ?: g_memdup2(bytes, size);
            memcpy(copy + at, &word, sizeof word);
        }
    }
    return copy ? g_bytes_new_take(copy, size) : g_bytes_ref(contents);
}
