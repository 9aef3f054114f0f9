#include "runner/script/arena.h"

#include "api/opencl/table/types.h"

enum {
    WIDEST_TYPE = 128,      /* long16: no kernel can tell alignments above this apart */
    MOST_WIDE_GUARDS = 256, /* more would take too much of the address space */
};

#define ARENA_LIMIT ((uint64_t)1 << 40)

static uint64_t round_up(uint64_t number, uint64_t unit)
{
    return (number + unit - 1) / unit * unit;
}

struct step *arena_forbid(struct staging *staging, const struct staged_object *region)
{
    uint64_t page = getpagesize();
    uint64_t start = region->place / page * page;
    uint64_t size = round_up(region->place + region->size, page) - start;
    return STAGE_HELP(staging, ACTION_FORBID, operand_in_arena(start), operand_number(size));
}

static bool makes_buffer(const struct call *call)
{
    return call->id == CALL_clCreateBuffer || call->id == CALL_clCreateBufferWithProperties;
}

/* The host region that the buffer or image uses as its own, or NULL. */
static struct staged_object *adopted_region(const struct staging *staging, const struct call *call)
{
    if (call_api(call)->result_kind != OBJECT_MEM ||
        !(call_argument(call, "flags")->number & CL_MEM_USE_HOST_PTR))
        return NULL;
    return staging_object(staging, call_argument(call, "host_ptr")->object);
}

static void survey_memory(struct staging *staging, const struct call *call)
{
    struct staged_object *region = adopted_region(staging, call);
    if (region)
        region->is_adopted = true;

    struct staged_object *buffer = staging_object(staging, call->result.object);
    if (!buffer || !makes_buffer(call))
        return;

    buffer->size = call_argument(call, "size")->number;
    bool wants_guard = staging->options->guard_buffers || buffer->object->guarded;
    (region ? region : buffer)->guarded |= wants_guard;
}

static void survey_call(struct staging *staging, const struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        const struct value *pointer = &call->arguments[i];
        struct staged_object *region =
            pointer->kind == VALUE_POINTER ? staging_object(staging, pointer->object) : NULL;
        if (!region)
            continue;

        /* A region that a reducer cut short still has to hold what is copied into it. */
        uint64_t end = MIN(pointer->number, ARENA_LIMIT) + value_byte_count(pointer);
        region->size = MAX(region->size, end);
        region->is_freed_later |= call->id == CALL_hostFree;
    }

    if (call_api(call)->result_kind == OBJECT_MEM)
        survey_memory(staging, call);
}

/* The arena starts out inaccessible. All from `start` to `end` is yet to be opened. */
struct layout {
    uint64_t start;
    uint64_t end;
};

static void leave_guard(struct staging *staging, struct layout *layout, uint64_t size)
{
    uint64_t end = round_up(layout->end, getpagesize());
    if (end > layout->start)
        STAGE_HELP(staging, ACTION_ALLOW, operand_in_arena(layout->start),
                   operand_number(end - layout->start));
    layout->start = layout->end = end + size;
}

static void place_guarded(struct staging *staging, struct staged_object *memory, uint64_t reach,
                          struct layout *layout)
{
    leave_guard(staging, layout, reach);
    layout->end += round_up(memory->size, getpagesize());
    memory->place = layout->end - memory->size;
    leave_guard(staging, layout, reach);
}

static uint64_t guard_reach(const struct staging *staging)
{
    size_t count = 0;
    FOR_EACH (memory, staging->objects)
        count += memory->guarded;
    return count <= MOST_WIDE_GUARDS ? GUARD_REACH : GUARD_SIZE;
}

/* It keeps its address's low bits. One that is freed later shares no page with another. */
static void place_region(struct staged_object *region, uint64_t *end)
{
    uint64_t page = getpagesize();
    uint64_t unit =
        region->is_freed_later || region->is_adopted || region->size >= page ? page : WIDEST_TYPE;
    region->place = round_up(*end, unit) + region->object->address % unit;
    *end = round_up(region->place + region->size + 1, unit);
}

static void place_adopters(struct staging *staging)
{
    FOR_EACH (call, staging->trace->calls) {
        const struct staged_object *region = adopted_region(staging, *call);
        struct staged_object *buffer = staging_object(staging, (*call)->result.object);
        if (region && region->place && buffer && makes_buffer(*call)) {
            buffer->place = region->place + call_argument(*call, "host_ptr")->number;
            buffer->guarded = region->guarded;
        }
    }
}

void arena_plan(struct staging *staging)
{
    FOR_EACH (staged, staging->objects) {
        staged->size = staged->object->size;
        staged->guarded = staged->object->kind == OBJECT_HOST && staged->object->guarded;
    }
    FOR_EACH (call, staging->trace->calls)
        survey_call(staging, *call);

    uint64_t reach = guard_reach(staging);
    struct layout layout = {GUARD_SIZE, GUARD_SIZE};
    FOR_EACH (memory, staging->objects) {
        enum object_kind kind = memory->object->kind;
        memory->guarded &= kind == OBJECT_HOST || kind == OBJECT_MEM;
        if (kind != OBJECT_HOST && !memory->guarded)
            continue;

        if (memory->size > ARENA_LIMIT || layout.end > ARENA_LIMIT) {
            staging->lacking = g_strdup("needs more than 1 TiB of host memory");
            return;
        }
        if (memory->guarded)
            place_guarded(staging, memory, reach, &layout);
        else
            place_region(memory, &layout.end);
    }

    /* A driver may read a little past what it was given, as it could in the application. */
    layout.end += GUARD_SIZE;
    leave_guard(staging, &layout, 0);
    place_adopters(staging);
    staging->script.header.arena_size = layout.end;
}
