#include "diagnosis/access/access_phrases.h"

#include <inttypes.h>

#include "core/base/tokens.h"
#include "diagnosis/access/conversion.h"
#include "diagnosis/context/phrases.h"

static const char *actor_phrase(struct diagnosis_context *context, const struct bad_access *access)
{
    if (!access->has_work_item)
        return "a work-item";

    const char *group = access->is_whole_group ? "the work-group that starts at " : "";
    return phrase(context, "%s%s", group, work_item_phrase(context, access->work_item));
}

static bool is_on_line(const struct diagnosis_context *context, int line,
                       const struct launch_argument *argument)
{
    const struct launch *launch = &context->launch;
    const char *name = launch_parameter(context, launch, argument - launch->arguments.items)->name;
    g_autofree char *text = source_line(&context->source, line);
    SCOPED(token_list) tokens = tokenize(text ?: "");
    FOR_EACH (token, tokens) {
        if (token_is(token, name))
            return true;
    }
    return false;
}

static bool may_be_target(const struct diagnosis_context *context, const struct bad_access *access,
                          const struct launch_argument *argument)
{
    uint32_t object = bound_object(context, argument);
    const struct source_type *type = bound_type(context, argument);
    if (access->is_null)
        return type->is_pointer && type->space != SPACE_LOCAL && argument->is_set && !object;
    if (access->array)
        return false;
    if (access->space)
        return strcmp(access->space, "local") == 0 && type->space == SPACE_LOCAL &&
               is_on_line(context, access->line, argument);
    return object && (object == access->object ||
                      model_object(context->model, object)->whole == access->object);
}

/* Several arguments may be one buffer; then the line decides. */
static const struct launch_argument *find_target(const struct diagnosis_context *context,
                                                 const struct bad_access *access)
{
    const struct launch_argument *target = NULL;
    FOR_EACH (argument, context->launch.arguments) {
        if (may_be_target(context, access, argument) &&
            (!target || is_on_line(context, access->line, argument)))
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
    if (access->space && target && target->is_set)
        return phrase(context, "outside %s, which was given %s of local memory%s", context->memory,
                      size_phrase(context, target->size), origin);
    if (access->space)
        return phrase(context, "outside its %s memory%s", access->space, origin);
    return phrase(context, "outside every buffer that it was given%s", origin);
}

/* The checker knows no memory behind an offset that the buffer's own size allows. */
static const char *lost_memory_phrase(struct diagnosis_context *context, uint32_t object)
{
    uint32_t owner = model_object(context->model, object)->whole;
    const struct call *release = model_ended_by(context->model, owner, context->call->began);
    if (!release)
        return phrase(context, "%s, whose memory the checker does not find", context->memory);
    return phrase(context, "%s, whose memory belongs to %s, released by %s", context->memory,
                  object_phrase(context, owner), call_phrase(context, release));
}

static const char *buffer_phrase(struct diagnosis_context *context, const struct bad_access *access,
                                 const struct launch_argument *target)
{
    uint32_t object = bound_object(context, target);
    uint64_t size = memory_size(context, object);
    cite_call(context, phrase(context, "%s was made by", capitalized(context, context->memory)),
              model_object(context->model, object)->maker);

    uint64_t start = object == access->object ? 0 : model_object(context->model, object)->offset;
    int64_t offset = (int64_t)((uint64_t)access->offset - start);
    bool starts_inside = (uint64_t)offset < size;
    if (starts_inside && access->size <= size - offset)
        return lost_memory_phrase(context, object);

    const struct source_type *type = bound_type(context, target);
    int64_t element = (int64_t)MIN(type->size, INT32_MAX);
    int64_t index = element ? offset / element - (offset % element < 0) : 0;
    if (element && size % element != 0)
        add_evidence(context,
                     "On the device a %s takes %s, and the buffer's size is no multiple of that.",
                     keep(context, type_pointee_text(type)), size_phrase(context, element));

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
    if (target && memory_size(context, bound_object(context, target)))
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
    if (access->has_work_item && !access->is_whole_group)
        cite_work_item(context, access->work_item);
    cite_call(context, "Launched by", access->launch);

    const char *line =
        access->line ? phrase(context, " at %s", line_phrase(context, access->line)) : "";
    return phrase(context, "In kernel %s%s, %s %s %s", context->launch.name, line,
                  actor_phrase(context, access), verb_of(access->direction),
                  place_phrase(context, access));
}
