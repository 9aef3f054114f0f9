#include "diagnosis/access_phrases.h"

#include <inttypes.h>

#include "diagnosis/conversion.h"
#include "diagnosis/objects.h"
#include "diagnosis/parameters.h"
#include "diagnosis/phrases.h"
#include "diagnosis/runs/probe.h"

static const char *actor_phrase(struct diagnosis_context *context, const struct bad_access *access)
{
    if (!access->has_work_item)
        return "a work-item";

    const uint64_t *id = access->work_item;
    const char *group = access->is_whole_group ? "the work-group that starts at " : "";
    if (context->launch.dimensions <= 1)
        return phrase(context, "%swork-item %" PRIu64, group, id[0]);
    if (context->launch.dimensions == 2)
        return phrase(context, "%swork-item (%" PRIu64 ", %" PRIu64 ")", group, id[0], id[1]);
    return phrase(context, "%swork-item (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", group, id[0],
                  id[1], id[2]);
}

static bool is_on_line(const struct diagnosis_context *context, int line, const char *name)
{
    FOR_EACH (token, context->outline.tokens) {
        if (name && token->line == line && token_is(token, name))
            return true;
    }
    return false;
}

static bool may_be_target(const struct diagnosis_context *context, const struct bad_access *access,
                          const struct launch_argument *argument)
{
    uint32_t object = launch_argument_object(argument);
    if (access->is_null)
        return parameter_kind(argument) == PARAMETER_BUFFER && argument->setter && !object;
    if (access->array)
        return false;
    if (access->space)
        return strcmp(access->space, "local") == 0 && parameter_kind(argument) == PARAMETER_LOCAL &&
               is_on_line(context, access->line, argument->name);
    return object &&
           (object == access->object || whole_buffer(context, object, NULL) == access->object);
}

/* Several arguments may be one buffer; then the line decides. */
static const struct launch_argument *find_target(const struct diagnosis_context *context,
                                                 const struct bad_access *access)
{
    const struct launch_argument *target = NULL;
    FOR_EACH (argument, context->launch.arguments) {
        if (may_be_target(context, access, argument) &&
            (!target || is_on_line(context, access->line, argument->name)))
            target = argument;
    }
    return target;
}

/* What follows the target: "; the index was read from …", or "". */
static const char *origin_phrase(struct diagnosis_context *context, const struct bad_access *access,
                                 int64_t index, uint64_t element_size)
{
    struct index_origin origin = find_index_origin(context, access, index, element_size);
    if (origin.is_hosts || !is_kernel_fault(context) || !context_conversions(context)->cause)
        return origin.phrase ? phrase(context, "; %s", origin.phrase) : "";

    if (origin.phrase && origin.element.moves)
        add_evidence(context, "%s.", capitalized(context, origin.phrase));
    return phrase(context, "; the index comes from %s",
                  conversion_phrase(context, access, &origin));
}

static const char *array_phrase(struct diagnosis_context *context, const struct bad_access *access)
{
    const struct bounds *bounds = &access->array->bounds;
    context->memory = phrase(context, "`%s`", access->array->array);
    return phrase(context, "the array %s out of bounds, at element %" PRId64 " of %" PRIu32 "%s",
                  context->memory, access->index, bounds->length,
                  origin_phrase(context, access, access->index, bounds->element_size));
}

/* For an access that has no buffer to be measured against. */
static const char *loose_place_phrase(struct diagnosis_context *context,
                                      const struct bad_access *access,
                                      const struct launch_argument *target)
{
    if (access->is_null && target)
        return phrase(context, "through %s, which was set to a null pointer", context->memory);
    if (access->is_null)
        return "through a null pointer";

    const char *origin = origin_phrase(context, access, 0, 0);
    if (access->space && target && target->setter)
        return phrase(context, "outside %s, which was given %s of local memory%s", context->memory,
                      size_phrase(context, call_argument(target->setter, "size")->number), origin);
    if (access->space)
        return phrase(context, "outside its %s memory%s", access->space, origin);
    return phrase(context, "outside every buffer that it was given%s", origin);
}

/* The checker knows no memory behind an offset that the buffer's own size allows. */
static const char *lost_memory_phrase(struct diagnosis_context *context, uint32_t object)
{
    uint32_t owner = whole_buffer(context, object, NULL);
    const struct call *release = trace_last_release(context->trace, owner, context->call->began);
    if (!release)
        return phrase(context, "%s, whose memory the checker does not find", context->memory);
    return phrase(context, "%s, whose memory belongs to %s, released by %s", context->memory,
                  object_phrase(context, owner), call_phrase(context, release));
}

static const char *buffer_phrase(struct diagnosis_context *context, const struct bad_access *access,
                                 const struct launch_argument *target)
{
    uint32_t object = launch_argument_object(target);
    uint64_t size = memory_size(context, object);
    cite_call(context, phrase(context, "%s was made by", context->memory),
              maker_of(context, object));

    uint64_t start = 0;
    if (object != access->object)
        whole_buffer(context, object, &start);
    int64_t offset = (int64_t)((uint64_t)access->offset - start);
    bool starts_inside = (uint64_t)offset < size;
    if (starts_inside && access->size <= size - offset)
        return lost_memory_phrase(context, object);

    struct layout layout = pointee_layout(context, target);
    int64_t element = (int64_t)MIN(layout.size, INT32_MAX);
    int64_t index = element ? offset / element - (offset % element < 0) : 0;
    if (element && size % element != 0)
        add_evidence(context,
                     "On the device a %s takes %s, and the buffer's size is no multiple of that.",
                     pointee_type(context, target), size_phrase(context, element));

    const char *reach =
        starts_inside ? phrase(context, "%s ", size_phrase(context, access->size)) : "";
    const char *elements =
        element > 1 && !starts_inside
            ? phrase(context, " (element %" PRId64 " of %" PRIu64 ")", index, size / element)
            : "";
    return phrase(context, "%s out of bounds, %sat offset %" PRId64 " of its %" PRIu64 " bytes%s%s",
                  context->memory, reach, offset, size, elements,
                  origin_phrase(context, access, index, element));
}

static const char *place_phrase(struct diagnosis_context *context, const struct bad_access *access)
{
    if (access->array)
        return array_phrase(context, access);

    const struct launch_argument *target = find_target(context, access);
    context->memory = target ? argument_name_phrase(context, target) : NULL;
    if (target && memory_size(context, launch_argument_object(target)))
        return buffer_phrase(context, access, target);
    return loose_place_phrase(context, access, target);
}

static const char *verb_of(enum fault_access direction)
{
    if (direction == ACCESS_READ)
        return "reads";
    return direction == ACCESS_WRITE ? "writes" : "accesses";
}

const char *access_phrase(struct diagnosis_context *context, const struct bad_access *access)
{
    cite_line(context, access->line);
    cite_call(context, "Launched by", access->launch);

    const char *line =
        access->line ? phrase(context, " at %s", line_phrase(context, access->line)) : "";
    return phrase(context, "In kernel %s%s, %s %s %s", context->launch.name, line,
                  actor_phrase(context, access), verb_of(access->direction),
                  place_phrase(context, access));
}
