#include "triage/diagnosis/access_phrases.h"

#include <inttypes.h>

#include "triage/diagnosis/conversion.h"
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/parameters.h"
#include "triage/diagnosis/phrases.h"
#include "triage/diagnosis/runs/probe.h"

static const char *actor_phrase(struct inquiry *inquiry, const struct bad_access *access)
{
    if (!access->has_work_item)
        return "a work-item";

    const uint64_t *id = access->work_item;
    const char *group = access->is_whole_group ? "the work-group that starts at " : "";
    if (inquiry->launch.dimensions <= 1)
        return phrase(inquiry, "%swork-item %" PRIu64, group, id[0]);
    if (inquiry->launch.dimensions == 2)
        return phrase(inquiry, "%swork-item (%" PRIu64 ", %" PRIu64 ")", group, id[0], id[1]);
    return phrase(inquiry, "%swork-item (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", group, id[0],
                  id[1], id[2]);
}

static bool is_on_line(const struct inquiry *inquiry, int line, const char *name)
{
    FOR_EACH (token, inquiry->outline.tokens) {
        if (name && token->line == line && token_is(token, name))
            return true;
    }
    return false;
}

static bool may_be_target(const struct inquiry *inquiry, const struct bad_access *access,
                          const struct launch_argument *argument)
{
    uint32_t object = launch_argument_object(argument);
    if (access->is_null)
        return parameter_kind(argument) == PARAMETER_BUFFER && argument->setter && !object;
    if (access->array)
        return false;
    if (access->space)
        return strcmp(access->space, "local") == 0 && parameter_kind(argument) == PARAMETER_LOCAL &&
               is_on_line(inquiry, access->line, argument->name);
    return object &&
           (object == access->object || whole_buffer(inquiry, object, NULL) == access->object);
}

/* Several arguments may be one buffer; then the line decides. */
static const struct launch_argument *find_target(const struct inquiry *inquiry,
                                                 const struct bad_access *access)
{
    const struct launch_argument *target = NULL;
    FOR_EACH (argument, inquiry->launch.arguments) {
        if (may_be_target(inquiry, access, argument) &&
            (!target || is_on_line(inquiry, access->line, argument->name)))
            target = argument;
    }
    return target;
}

/* What follows the target: "; the index was read from …", or "". */
static const char *origin_phrase(struct inquiry *inquiry, const struct bad_access *access,
                                 int64_t index, uint64_t element_size)
{
    struct index_origin origin = find_index_origin(inquiry, access, index, element_size);
    if (origin.is_hosts || !is_kernel_fault(inquiry) || !inquiry_conversions(inquiry)->cause)
        return origin.phrase ? phrase(inquiry, "; %s", origin.phrase) : "";

    if (origin.phrase && origin.element.moves)
        add_evidence(inquiry, "%s.", capitalized(inquiry, origin.phrase));
    return phrase(inquiry, "; the index comes from %s",
                  conversion_phrase(inquiry, access, &origin));
}

static const char *array_phrase(struct inquiry *inquiry, const struct bad_access *access)
{
    const struct bounds *bounds = &access->array->bounds;
    inquiry->memory = phrase(inquiry, "`%s`", access->array->array);
    return phrase(inquiry, "the array %s out of bounds, at element %" PRId64 " of %" PRIu32 "%s",
                  inquiry->memory, access->index, bounds->length,
                  origin_phrase(inquiry, access, access->index, bounds->element_size));
}

/* For an access that has no buffer to be measured against. */
static const char *loose_place_phrase(struct inquiry *inquiry, const struct bad_access *access,
                                      const struct launch_argument *target)
{
    if (access->is_null && target)
        return phrase(inquiry, "through %s, which was set to a null pointer", inquiry->memory);
    if (access->is_null)
        return "through a null pointer";

    const char *origin = origin_phrase(inquiry, access, 0, 0);
    if (access->space && target && target->setter)
        return phrase(inquiry, "outside %s, which was given %s of local memory%s", inquiry->memory,
                      size_phrase(inquiry, call_argument(target->setter, "size")->number), origin);
    if (access->space)
        return phrase(inquiry, "outside its %s memory%s", access->space, origin);
    return phrase(inquiry, "outside every buffer that it was given%s", origin);
}

/* The checker knows no memory behind an offset that the buffer's own size allows. */
static const char *lost_memory_phrase(struct inquiry *inquiry, uint32_t object)
{
    uint32_t owner = whole_buffer(inquiry, object, NULL);
    const struct call *release = trace_last_release(inquiry->trace, owner, inquiry->call->began);
    if (!release)
        return phrase(inquiry, "%s, whose memory the checker does not find", inquiry->memory);
    return phrase(inquiry, "%s, whose memory belongs to %s, released by %s", inquiry->memory,
                  object_phrase(inquiry, owner), call_phrase(inquiry, release));
}

static const char *buffer_phrase(struct inquiry *inquiry, const struct bad_access *access,
                                 const struct launch_argument *target)
{
    uint32_t object = launch_argument_object(target);
    uint64_t size = memory_size(inquiry, object);
    cite_call(inquiry, phrase(inquiry, "%s was made by", inquiry->memory),
              maker_of(inquiry, object));

    uint64_t start = 0;
    if (object != access->object)
        whole_buffer(inquiry, object, &start);
    int64_t offset = (int64_t)((uint64_t)access->offset - start);
    bool starts_inside = (uint64_t)offset < size;
    if (starts_inside && access->size <= size - offset)
        return lost_memory_phrase(inquiry, object);

    struct layout layout = pointee_layout(inquiry, target);
    int64_t element = (int64_t)MIN(layout.size, INT32_MAX);
    int64_t index = element ? offset / element - (offset % element < 0) : 0;
    if (element && size % element != 0)
        add_evidence(inquiry,
                     "On the device a %s takes %s, and the buffer's size is no multiple of that.",
                     pointee_type(inquiry, target), size_phrase(inquiry, element));

    const char *reach =
        starts_inside ? phrase(inquiry, "%s ", size_phrase(inquiry, access->size)) : "";
    const char *elements =
        element > 1 && !starts_inside
            ? phrase(inquiry, " (element %" PRId64 " of %" PRIu64 ")", index, size / element)
            : "";
    return phrase(inquiry, "%s out of bounds, %sat offset %" PRId64 " of its %" PRIu64 " bytes%s%s",
                  inquiry->memory, reach, offset, size, elements,
                  origin_phrase(inquiry, access, index, element));
}

static const char *place_phrase(struct inquiry *inquiry, const struct bad_access *access)
{
    if (access->array)
        return array_phrase(inquiry, access);

    const struct launch_argument *target = find_target(inquiry, access);
    inquiry->memory = target ? argument_name_phrase(inquiry, target) : NULL;
    if (target && memory_size(inquiry, launch_argument_object(target)))
        return buffer_phrase(inquiry, access, target);
    return loose_place_phrase(inquiry, access, target);
}

static const char *verb_of(enum fault_access direction)
{
    if (direction == ACCESS_READ)
        return "reads";
    return direction == ACCESS_WRITE ? "writes" : "accesses";
}

const char *access_phrase(struct inquiry *inquiry, const struct bad_access *access)
{
    cite_line(inquiry, access->line);
    cite_call(inquiry, "Launched by", access->launch);

    const char *line =
        access->line ? phrase(inquiry, " at %s", line_phrase(inquiry, access->line)) : "";
    return phrase(inquiry, "In kernel %s%s, %s %s %s", inquiry->launch.name, line,
                  actor_phrase(inquiry, access), verb_of(access->direction),
                  place_phrase(inquiry, access));
}
