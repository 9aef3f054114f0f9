/* The fault's address lies in memory that the application lent to the driver, or borrowed. */
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/rules.h"

enum {
    RECENT_CALLS = 20000 /* a transfer from before these is taken to be complete */
};

static bool holds_address(const struct inquiry *inquiry, const struct value *pointer)
{
    const struct object *region = trace_object(inquiry->trace, pointer->object);
    return region && pointer->kind == VALUE_POINTER &&
           inquiry->fault->address - (region->address + pointer->number) < pointer->size;
}

/* The call's pointer that holds the address, or NULL. */
static const struct value *find_pointer(const struct inquiry *inquiry, const struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        if (holds_address(inquiry, &call->arguments[i]))
            return &call->arguments[i];
    }
    return NULL;
}

static uint64_t cite_address(struct inquiry *inquiry, const struct value *pointer)
{
    const struct object *region = trace_object(inquiry->trace, pointer->object);
    uint64_t offset = inquiry->fault->address - region->address - pointer->number;
    add_evidence(inquiry, "The fault's address, 0x%" PRIx64 ", is byte %" PRIu64 " of those %s.",
                 inquiry->fault->address, offset, size_phrase(inquiry, pointer->size));
    return offset;
}

static bool check_transfer(struct inquiry *inquiry, const struct call *call,
                           const struct value *pointer)
{
    if (inquiry->fault->place == PLACE_KERNEL || is_seen_complete(inquiry, call, UINT64_MAX))
        return false;

    cite_call(inquiry, "The transfer:", call);
    uint64_t offset = cite_address(inquiry, pointer);

    if (call->ended && !call_blocks(call)) {
        add_evidence(inquiry, "No wait for the transfer had returned, so the memory had to stay.");
        return conclude(inquiry, VERDICT_VIOLATION,
                        "The host memory of the non-blocking %s is gone, freed or shorter than %s, "
                        "when the driver comes to copy it; keep it until the command completes.",
                        call_phrase(inquiry, call), size_phrase(inquiry, pointer->size));
    }

    return conclude(inquiry, VERDICT_VIOLATION,
                    "%s is told to transfer %s, but its host memory cannot be accessed at byte "
                    "%" PRIu64 ": it is too short, read-only or gone.",
                    call_phrase(inquiry, call), size_phrase(inquiry, pointer->size), offset);
}

static bool check_memory_object(struct inquiry *inquiry, const struct call *maker,
                                const struct value *pointer)
{
    uint32_t object = maker->result.object;
    bool is_in_use = host_memory_of(inquiry, object) &&
                     !trace_last_release(inquiry->trace, object,
                                         inquiry->call ? inquiry->call->began : UINT64_MAX);
    if (maker->ended && !is_in_use)
        return false;

    cite_call(inquiry, "Made by", maker);
    uint64_t offset = cite_address(inquiry, pointer);
    if (!maker->ended)
        return conclude(inquiry, VERDICT_VIOLATION,
                        "%s is told to take %s from host memory that ends, or is gone, at byte "
                        "%" PRIu64 ".",
                        call_phrase(inquiry, maker), size_phrase(inquiry, pointer->size), offset);

    return conclude(inquiry, VERDICT_VIOLATION,
                    "The host memory that %s uses in place, by CL_MEM_USE_HOST_PTR in %s, is gone, "
                    "freed or shorter than %s, while %s needs it.",
                    object_phrase(inquiry, object), call_phrase(inquiry, maker),
                    size_phrase(inquiry, pointer->size),
                    inquiry->call ? command_phrase(inquiry, inquiry->call) : "the driver");
}

/* Unmapping and clSVMFree end the application's right to the driver's memory. */
static bool check_returned(struct inquiry *inquiry, const struct call *call)
{
    const struct object *region =
        trace_object(inquiry->trace, call_argument(call, "pointer")->object);
    if (!region || inquiry->fault->address - region->address >= region->size)
        return false;

    bool is_by_host = inquiry->fault->place == PLACE_APPLICATION;
    if (!is_by_host && call->id != CALL_clSVMFree)
        return false;

    cite_call(inquiry, "Made by", maker_of(inquiry, region->id));
    cite_call(inquiry, "Given back by", call);
    return conclude(inquiry, VERDICT_VIOLATION,
                    "%s is gone, released by %s, when %s uses byte %" PRIu64 " of it.",
                    capitalized(inquiry, object_phrase(inquiry, region->id)),
                    call_phrase(inquiry, call),
                    inquiry->call ? command_phrase(inquiry, inquiry->call) : "the application",
                    inquiry->fault->address - region->address);
}

static bool check_call(struct inquiry *inquiry, const struct call *call)
{
    if (call->id == CALL_clSVMFree || call->id == CALL_clEnqueueUnmapMemObject)
        return check_returned(inquiry, call);

    const struct value *pointer = find_pointer(inquiry, call);
    if (!pointer || inquiry->fault->place == PLACE_APPLICATION ||
        trace_object_kind(inquiry->trace, pointer->object) != OBJECT_HOST)
        return false;
    if (call_is(call, TRAIT_ENQUEUE))
        return check_transfer(inquiry, call, pointer);
    return call_api(call)->result_kind == OBJECT_MEM && check_memory_object(inquiry, call, pointer);
}

bool rule_host_memory_gone(struct inquiry *inquiry)
{
    if (!inquiry->fault->has_address || inquiry->fault->address < NULL_PAGE_SIZE)
        return false;

    size_t count = inquiry->trace->calls.count;
    for (size_t i = count; i-- > 0;) {
        const struct call *call = inquiry->trace->calls.items[i];
        bool is_wanted = count - i < RECENT_CALLS || !call_is(call, TRAIT_ENQUEUE);
        if (is_wanted && call->status == 0 && check_call(inquiry, call))
            return true;
    }
    return false;
}
