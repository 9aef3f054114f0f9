#include "core/edit/shared_memory.h"

#include "core/edit/addresses.h"
#include "core/edit/calls.h"
#include "core/edit/operations.h"
#include "core/trace/api_model.h"

bool contents_hold_pointers(const struct snapshot *before, GBytes *contents)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(contents, &size);
    for (uint64_t word, at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        FOR_EACH (placement, before->placements) {
            if (word - placement->address <= placement->size)
                return true;
        }
    }
    return false;
}

static struct call *copy_into(struct trace *trace, uint32_t memory, const struct call *launch,
                              const struct value *queue, GBytes *contents)
{
    size_t size = g_bytes_get_size(contents);
    struct object *region = trace_add_object(trace, OBJECT_HOST);
    region->size = size;

    struct call *copy = call_edits(launch)->copy_to_region(
        queue, value_pointer(memory, 0, size, NULL), value_pointer(region->id, 0, size, NULL));
    call_set_upload(copy, contents);
    return copy;
}

/* The last call before the launch that `isolated` lacks, if both objects exist by then; or NULL. */
static const struct call *find_vacancy(const struct trace *isolated, const struct trace *whole,
                                       const struct call *launch, uint32_t queue, uint32_t memory)
{
    for (size_t i = trace_call_index(whole, launch->began); i-- > 0;) {
        const struct call *call = whole->calls.items[i];
        if ((queue && call_makes(call, queue)) || call_makes(call, memory))
            return NULL;
        if (call->ended && !trace_call(isolated, call->began))
            return call;
    }
    return NULL;
}

static void insert_call(struct trace *trace, struct call *call)
{
    size_t index = trace_call_index(trace, call->began);
    list_add(&trace->calls);
    for (size_t i = trace->calls.count - 1; i > index; i--)
        trace->calls.items[i] = trace->calls.items[i - 1];
    trace->calls.items[index] = call;
}

static void insert_copy(struct trace *isolated, const struct call *vacancy, struct call *copy)
{
    copy->began = vacancy->began;
    copy->ended = vacancy->ended;
    insert_call(isolated, copy);
}

static bool has_only_zeros(GBytes *contents)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(contents, &size);
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* The newest memory has the fewest vacancies. With none at all, no call has filled it. */
static void fill_by_addresses(struct trace *isolated, const struct trace *whole,
                              const struct call *launch, const struct snapshot *before)
{
    static const struct value default_queue;
    for (size_t i = before->contents.count; i-- > 0;) {
        const struct contents *contents = &before->contents.items[i];
        if (trace_object_kind(isolated, contents->object) != OBJECT_SVM ||
            has_only_zeros(contents->bytes))
            continue;

        const struct call *vacancy = find_vacancy(isolated, whole, launch, 0, contents->object);
        g_autoptr(GBytes) bytes = contents_as_recorded(whole, before, contents->bytes);
        if (vacancy)
            insert_copy(isolated, vacancy,
                        copy_into(isolated, contents->object, launch, &default_queue, bytes));
    }
}

bool trace_fill_shared_memory(struct trace *isolated, const struct trace *whole,
                              const struct call *launch, const struct snapshot *before)
{
    if (call_api_model(launch)->has_one_address_space) {
        fill_by_addresses(isolated, whole, launch, before);
        return true;
    }

    const struct value *queue = call_value(launch, MEANS_QUEUE);
    FOR_EACH (contents, before->contents) {
        if (trace_object_kind(isolated, contents->object) != OBJECT_SVM)
            continue;

        const struct call *vacancy =
            find_vacancy(isolated, whole, launch, queue->object, contents->object);
        if (!vacancy || contents_hold_pointers(before, contents->bytes))
            return false;

        insert_copy(isolated, vacancy,
                    copy_into(isolated, contents->object, launch, queue, contents->bytes));
    }
    return true;
}
