#include "api/cuda/capture/shared_memory.h"

#include "collector/recorder/attachments/host_writes.h"

struct shared_range {
    struct shared_range *next;
    uint64_t address;
    size_t size;
    uint64_t context;
    bool is_managed;
    bool is_object;
};

static PER_JOURNAL struct shared_range *_Atomic ranges;

/* Around all ranges there ever were, so that most words need no search. */
static PER_JOURNAL _Atomic uint64_t lowest;
static PER_JOURNAL _Atomic uint64_t span;

void shared_memory_add(uint64_t context, uint64_t address, size_t size, bool is_managed)
{
    LOCK_SCOPE;
    struct shared_range *range = arena_take_cell(sizeof *range);
    if (!range)
        return;

    *range = (struct shared_range){ranges, address, size, context, is_managed, is_managed};
    ranges = range;

    uint64_t end = span && lowest + span > address + size ? lowest + span : address + size;
    lowest = span && lowest < address ? lowest : address;
    span = end - lowest;
}

static void remove_after(struct shared_range *before, struct shared_range *range)
{
    if (before)
        before->next = range->next;
    else
        ranges = range->next;
    arena_give_cell(range, sizeof *range);
}

bool shared_memory_remove(uint64_t address)
{
    LOCK_SCOPE;
    for (struct shared_range *before = NULL, *range = ranges; range;
         before = range, range = range->next) {
        if (range->address == address) {
            bool is_object = range->is_object;
            remove_after(before, range);
            return is_object;
        }
    }
    return false;
}

void shared_memory_forget(uint64_t context)
{
    for (struct shared_range *before = NULL, *range = ranges, *next; range; range = next) {
        next = range->next;
        if (range->context == context)
            remove_after(before, range);
        else
            before = range;
    }
}

/* A copy of the range as it was. With `makes_object` it counts as one from now on. */
static bool find_range(uint64_t address, bool makes_object, struct shared_range *found)
{
    LOCK_SCOPE;
    for (struct shared_range *range = ranges; range; range = range->next) {
        if (address - range->address < range->size) {
            *found = *range;
            range->is_object |= makes_object;
            return true;
        }
    }
    return false;
}

/* Managed memory may hold pointers into any other. */
static void log_stores(struct thread *thread, const struct shared_range *used, bool is_for_kernel)
{
    LOCK_SCOPE;
    for (const struct shared_range *range = ranges; range; range = range->next) {
        bool is_reached = range->address == used->address ||
                          (is_for_kernel && used->is_managed && range->is_managed);
        struct live_object *region =
            is_reached ? objects_find_live(range->address, OBJECT_SVM) : NULL;
        if (region)
            host_writes_before_use(thread, region);
    }
}

bool shared_memory_is_near(const void *words, size_t size)
{
    uint64_t start = lowest;
    uint64_t length = span;
    for (size_t at = 0; length && at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        if (word - start < length)
            return true;
    }
    return false;
}

void shared_memory_before_use(struct driver_call *call, const void *words, size_t size,
                              bool is_for_kernel)
{
    for (size_t at = 0; ranges && at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        struct shared_range range;
        memcpy(&word, (const char *)words + at, sizeof word);
        if (word - lowest >= span || !find_range(word, is_for_kernel, &range))
            continue;

        if (is_for_kernel && !range.is_object)
            record_done(call, CALL_cuMemHostAlloc, ROW(&word, range.size), range.address, 0);
        log_stores(call->thread, &range, is_for_kernel);
    }
}
