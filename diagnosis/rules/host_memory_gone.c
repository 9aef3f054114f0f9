/* The fault's address lies in memory that the application lent to the driver, or borrowed. */
#include "diagnosis/rules/rules.h"

enum {
    RECENT_CALLS = 20000 /* a transfer from before these is taken to be complete */
};

static bool holds_address(const struct diagnosis_context *context, const struct value *pointer)
{
    const struct object *region = trace_object(context->trace, pointer->object);
    return region && pointer->kind == VALUE_POINTER &&
           context->fault->address - (region->address + pointer->number) < pointer->size;
}

/* The call's pointer that holds the address, or NULL. */
static const struct value *find_pointer(const struct diagnosis_context *context,
                                        const struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        if (holds_address(context, &call->arguments[i]))
            return &call->arguments[i];
    }
    return NULL;
}

static uint64_t cite_address(struct diagnosis_context *context, const struct value *pointer)
{
    const struct object *region = trace_object(context->trace, pointer->object);
    uint64_t offset = context->fault->address - region->address - pointer->number;
    add_evidence(context, "The fault's address, 0x%" PRIx64 ", is byte %" PRIu64 " of those %s.",
                 context->fault->address, offset, size_phrase(context, pointer->size));
    return offset;
}

static bool check_transfer(struct diagnosis_context *context, const struct call *call,
                           const struct value *pointer)
{
    if (context->fault->place == PLACE_KERNEL ||
        model_seen_complete(context->model, call, UINT64_MAX))
        return false;

    cite_call(context, "The transfer:", call);
    uint64_t offset = cite_address(context, pointer);

    if (call->ended && !call_blocks(call)) {
        add_evidence(context, "No wait for the transfer had returned, so the memory had to stay.");
        return conclude(context, SHOWS_VIOLATION,
                        "The host memory of the non-blocking %s is gone, freed or shorter than %s, "
                        "when the driver comes to copy it; keep it until the command completes.",
                        call_phrase(context, call), size_phrase(context, pointer->size));
    }

    return conclude(context, SHOWS_VIOLATION,
                    "%s is told to transfer %s, but its host memory cannot be accessed at byte "
                    "%" PRIu64 ": it is too short, read-only or gone.",
                    call_phrase(context, call), size_phrase(context, pointer->size), offset);
}

static bool check_memory_object(struct diagnosis_context *context, const struct call *maker,
                                const struct value *pointer)
{
    uint32_t object = maker->result.object;
    bool is_in_use =
        model_object(context->model, object)->host &&
        !model_ended_by(context->model, object, context->call ? context->call->began : UINT64_MAX);
    if (maker->ended && !is_in_use)
        return false;

    cite_call(context, "Made by", maker);
    uint64_t offset = cite_address(context, pointer);
    if (!maker->ended)
        return conclude(context, SHOWS_VIOLATION,
                        "%s is told to take %s from host memory that ends, or is gone, at byte "
                        "%" PRIu64 ".",
                        call_phrase(context, maker), size_phrase(context, pointer->size), offset);

    return conclude(context, SHOWS_VIOLATION,
                    "The host memory that %s uses in place, by %s in %s, is gone, "
                    "freed or shorter than %s, while %s needs it.",
                    object_phrase(context, object), context_rules(context)->in_place_flag,
                    call_phrase(context, maker), size_phrase(context, pointer->size),
                    context->call ? command_phrase(context, context->call) : "the driver");
}

/* Unmapping and freeing end the application's right to the driver's memory. */
static bool check_returned(struct diagnosis_context *context, const struct call *call)
{
    const struct object *region =
        trace_object(context->trace, call_value(call, MEANS_MEMORY)->object);
    if (!region || context->fault->address - region->address >= region->size)
        return false;

    bool is_by_host = context->fault->place == PLACE_APPLICATION;
    if (!is_by_host && !call_has(call, EFFECT_FREE))
        return false;

    cite_call(context, "Made by", model_object(context->model, region->id)->maker);
    cite_call(context, "Given back by", call);
    return conclude(context, SHOWS_VIOLATION,
                    "%s is gone, released by %s, when %s uses byte %" PRIu64 " of it.",
                    capitalized(context, object_phrase(context, region->id)),
                    call_phrase(context, call),
                    context->call ? command_phrase(context, context->call) : "the application",
                    context->fault->address - region->address);
}

/* Shared memory is still there after it is unmapped. */
static bool is_return(const struct diagnosis_context *context, const struct call *call)
{
    enum object_kind kind =
        trace_object_kind(context->trace, call_value(call, MEANS_MEMORY)->object);
    return call_has(call, kind == OBJECT_MAPPING ? EFFECT_UNMAP : EFFECT_FREE);
}

static bool check_call(struct diagnosis_context *context, const struct call *call)
{
    if (is_return(context, call))
        return check_returned(context, call);

    const struct value *pointer = find_pointer(context, call);
    if (!pointer || context->fault->place == PLACE_APPLICATION ||
        trace_object_kind(context->trace, pointer->object) != OBJECT_HOST)
        return false;
    if (call_has(call, EFFECT_ENQUEUE))
        return check_transfer(context, call, pointer);
    return call_api(call)->result_kind == OBJECT_MEM && check_memory_object(context, call, pointer);
}

bool rule_host_memory_gone(struct diagnosis_context *context)
{
    if (!context->fault->has_address || context->fault->address < NULL_PAGE_SIZE)
        return false;

    size_t count = context->trace->calls.count;
    for (size_t i = count; i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        bool is_wanted = count - i < RECENT_CALLS || !call_has(call, EFFECT_ENQUEUE);
        if (is_wanted && call->status == 0 && check_call(context, call))
            return true;
    }
    return false;
}
