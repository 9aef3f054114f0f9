#include "runner/script/arena.h"

#include "runner/script/successors.h"

#define MIDDLE_ADDRESS (UINT64_C(1) << 46)

enum {
    WIDEST_TYPE = 128,      /* long16: no kernel can tell alignments above this apart */
    MOST_WIDE_GUARDS = 256, /* more would take too much of the address space */
    ROOM = 1 << 20,         /* on each side of a roomy buffer */
};

#define ARENA_LIMIT ((uint64_t)1 << 40)

static uint64_t round_up(uint64_t number, uint64_t unit)
{
    return (number + unit - 1) / unit * unit;
}

struct step *arena_forbid(struct script_builder *builder, const struct script_object *region)
{
    uint64_t page = getpagesize();
    uint64_t start = region->place / page * page;
    uint64_t size = round_up(region->place + region->size, page) - start;
    return ADD_HELPER(builder, ACTION_FORBID, operand_in_arena(start), operand_number(size));
}

static bool is_whole_buffer(const struct object_facts *facts)
{
    return facts->form == FORM_BUFFER && facts->maker &&
           !call_value(facts->maker, MEANS_PARENT)->object;
}

/* The host region that the buffer or image uses as its own, or NULL. */
static struct script_object *adopted_region(const struct script_builder *builder,
                                            const struct object_facts *facts)
{
    return facts->host ? builder_object(builder, facts->host->object) : NULL;
}

/* The checker takes a buffer in the host's memory, as a guarded one is, for uninitialized. */
static bool is_checked_for_values(const struct script_builder *builder)
{
    return builder->options->checks_uninitialized && device_is_checker(builder->device);
}

/* With the host's regions that they lie in. */
static GHashTable *find_roomy(const struct script_builder *builder)
{
    GHashTable *roomy = g_hash_table_new(NULL, NULL);
    for (const uint32_t *id = builder->options->roomy_buffers; id && *id; id++) {
        const struct value *host = model_object(builder->model, *id)->host;
        g_hash_table_add(roomy, GUINT_TO_POINTER(host ? host->object : *id));
    }
    return roomy;
}

static void survey_memory(struct script_builder *builder, struct script_object *memory)
{
    const struct object_facts *facts = model_object(builder->model, memory->object->id);
    struct script_object *region = adopted_region(builder, facts);
    if (region)
        region->is_adopted = true;
    if (!is_whole_buffer(facts))
        return;

    memory->size = call_value(facts->maker, MEANS_SIZE)->number;
    bool wants_guard = (builder->options->guard_buffers || memory->object->guarded) &&
                       !is_checked_for_values(builder);
    (region ? region : memory)->guarded |= wants_guard;
}

static void survey_call(struct script_builder *builder, const struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        const struct value *pointer = &call->arguments[i];
        struct script_object *region =
            pointer->kind == VALUE_POINTER ? builder_object(builder, pointer->object) : NULL;
        if (!region)
            continue;

        /* A region that a reducer cut short still has to hold what is copied into it. */
        uint64_t end = MIN(pointer->number, ARENA_LIMIT) + value_byte_count(pointer);
        region->size = MAX(region->size, end);
        region->is_freed_later |= call->id == CALL_hostFree;
    }
}

/* The arena starts out inaccessible. All from `start` to `end` is yet to be opened. */
struct layout {
    uint64_t start;
    uint64_t end;
};

static void leave_guard(struct script_builder *builder, struct layout *layout, uint64_t size)
{
    uint64_t end = round_up(layout->end, getpagesize());
    if (end > layout->start)
        ADD_HELPER(builder, ACTION_ALLOW, operand_in_arena(layout->start),
                   operand_number(end - layout->start));
    layout->start = layout->end = end + size;
}

static void place_guarded(struct script_builder *builder, struct script_object *memory,
                          uint64_t reach, uint64_t room, struct layout *layout)
{
    leave_guard(builder, layout, reach);
    uint64_t start = layout->end + room;
    layout->end = start + round_up(memory->size, getpagesize()) + room;
    memory->place = room || builder->options->guards_starts ? start : layout->end - memory->size;
    leave_guard(builder, layout, reach);
}

static void place_like(const struct script_builder *builder, struct script_object *memory,
                       uint64_t room, const struct script_object *gone)
{
    bool keeps_start = room || builder->options->guards_starts;
    memory->place = keeps_start ? gone->place : gone->place + gone->size - memory->size;
}

/* Only a check of a whole run, which names its roomy buffers, goes on for long enough to need it.
 */
static GHashTable *plan_sharing(const struct script_builder *builder, GHashTable *roomy)
{
    const struct replay_options *options = builder->options;
    if (!options->guard_buffers || !options->roomy_buffers || options->finish_from != 1)
        return g_hash_table_new(NULL, NULL);
    return find_predecessors(builder->model, roomy);
}

static uint64_t guard_reach(const struct script_builder *builder, size_t sharing)
{
    size_t count = 0;
    FOR_EACH (memory, builder->objects)
        count += memory->guarded;
    return count <= sharing + MOST_WIDE_GUARDS ? GUARD_REACH : GUARD_SIZE;
}

/* It keeps its address's low bits. One that is freed later shares no page with another. */
static void place_region(struct script_object *region, uint64_t *end)
{
    uint64_t page = getpagesize();
    uint64_t unit =
        region->is_freed_later || region->is_adopted || region->size >= page ? page : WIDEST_TYPE;
    region->place = round_up(*end, unit) + region->object->address % unit;
    *end = round_up(region->place + region->size + 1, unit);
}

static void place_adopters(struct script_builder *builder)
{
    FOR_EACH (buffer, builder->objects) {
        const struct object_facts *facts = model_object(builder->model, buffer->object->id);
        const struct script_object *region = adopted_region(builder, facts);
        if (region && region->place && is_whole_buffer(facts)) {
            buffer->place = region->place + facts->host->number;
            buffer->guarded = region->guarded;
        }
    }
}

void arena_plan(struct script_builder *builder)
{
    FOR_EACH (known, builder->objects) {
        known->size = known->object->size;
        known->guarded = known->object->kind == OBJECT_HOST && known->object->guarded;
    }
    FOR_EACH (call, builder->trace->calls)
        survey_call(builder, *call);
    FOR_EACH (memory, builder->objects)
        survey_memory(builder, memory);

    g_autoptr(GHashTable) roomy = find_roomy(builder);
    g_autoptr(GHashTable) predecessors = plan_sharing(builder, roomy);
    uint64_t reach = guard_reach(builder, g_hash_table_size(predecessors));
    struct layout layout = {GUARD_SIZE, GUARD_SIZE};
    FOR_EACH (memory, builder->objects) {
        enum object_kind kind = memory->object->kind;
        memory->guarded &= kind == OBJECT_HOST || kind == OBJECT_MEM;
        if (kind != OBJECT_HOST && !memory->guarded)
            continue;

        if (memory->size > ARENA_LIMIT || layout.end > ARENA_LIMIT) {
            builder->lacking = g_strdup("needs more than 1 TiB of host memory");
            return;
        }

        void *id = GUINT_TO_POINTER(memory->object->id);
        uint64_t room = g_hash_table_contains(roomy, id) ? ROOM : 0;
        void *before = g_hash_table_lookup(predecessors, id);
        const struct script_object *gone = builder_object(builder, GPOINTER_TO_UINT(before));
        if (memory->guarded && gone && gone->place)
            place_like(builder, memory, room, gone);
        else if (memory->guarded)
            place_guarded(builder, memory, reach, room, &layout);
        else
            place_region(memory, &layout.end);
    }

    /* A driver may read a little past what it was given, as it could in the application. */
    layout.end += GUARD_SIZE;
    leave_guard(builder, &layout, 0);
    place_adopters(builder);
    builder->script.header.arena_size = layout.end;
    builder->script.header.arena_hint = builder->options->centers_buffers ? MIDDLE_ADDRESS : 0;
}
