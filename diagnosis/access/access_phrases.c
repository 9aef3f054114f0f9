#include "diagnosis/access/access_phrases.h"

#include <inttypes.h>

#include "core/base/tokens.h"
#include "diagnosis/access/conversion.h"
#include "diagnosis/access/index_statements.h"
#include "diagnosis/access/named_memory.h"
#include "diagnosis/access/provenance.h"
#include "diagnosis/context/phrases.h"

enum {
    WRAPPED_REACH = 1 << 26
};

static const char *actor_phrase(struct diagnosis_context *context, const struct bad_access *access)
{
    if (!access->has_work_item)
        return phrase(context, "a %s", api_words(context)->item);

    const char *group = access->is_whole_group ? "the work-group that starts at " : "";
    return phrase(context, "%s%s", group, work_item_phrase(context, access->work_item));
}

static bool is_on_line(const struct diagnosis_context *context, int line,
                       const struct launch_argument *argument)
{
    const struct launch *launch = &context->launch;
    const char *name = launch_parameter(context, launch, argument - launch->arguments.items)->name;
    const char *field = strrchr(name, '.');
    name = field ? field + 1 : name;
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

/* Of pointers into one pool, the last that starts before the access is the likeliest. */
static bool is_better_target(const struct diagnosis_context *context,
                             const struct bad_access *access,
                             const struct launch_argument *argument,
                             const struct launch_argument *target)
{
    if (!is_on_line(context, access->line, argument))
        return false;
    if (argument->value->kind != VALUE_POINTER || !is_on_line(context, access->line, target))
        return true;
    return access->offset - argument->value->number <= access->offset - target->value->number;
}

/* Several arguments may be one buffer; then a run or the line decides. */
static const struct launch_argument *find_target(struct diagnosis_context *context,
                                                 const struct bad_access *access)
{
    const struct launch_argument *target = NULL;
    int count = 0;
    FOR_EACH (argument, context->launch.arguments) {
        if (may_be_target(context, access, argument) &&
            (count++ == 0 || is_better_target(context, access, argument, target)))
            target = argument;
    }

    const struct api_rules *rules = context_rules(context);
    return count > 1 && rules->find_target ? rules->find_target(context, access) ?: target : target;
}

/* What follows the target: "; the index was read from …", or "". */
static const char *origin_phrase(struct diagnosis_context *context, const struct bad_access *access,
                                 int64_t index, uint64_t element_size)
{
    struct index_origin origin = find_index_origin(context, access, index, element_size);
    if (origin.is_hosts || !is_kernel_fault(context) || !context_conversions(context)->cause) {
        const char *history =
            origin.element.argument ? history_phrase(context, &origin.element) : "";
        return origin.phrase ? phrase(context, "; %s%s", origin.phrase, history) : "";
    }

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
        return phrase(context, "outside its %s memory%s", space_phrase(context, access->space),
                      origin);
    return phrase(context, "outside every buffer that it was given%s", origin);
}

/* The checker knows no memory behind an offset that the buffer's own size allows. */
static const char *lost_memory_phrase(struct diagnosis_context *context, uint32_t object)
{
    uint32_t owner = model_object(context->model, object)->whole;
    const struct call *release = model_ended_by(context->model, owner, context->call->began);
    if (release && has_form(context, object, FORM_REGION))
        return phrase(context, "%s after its memory was freed by %s", context->memory,
                      call_phrase(context, release));
    if (!release)
        return phrase(context, "%s, whose memory the checker does not find", context->memory);
    return phrase(context, "%s, whose memory belongs to %s, released by %s", context->memory,
                  object_phrase(context, owner), call_phrase(context, release));
}

/* Whether a library may have cut the argument out of a larger allocation. */
static bool is_in_pool(const struct diagnosis_context *context,
                       const struct launch_argument *target)
{
    FOR_EACH (argument, context->launch.arguments) {
        const struct value *value = argument->value;
        if (value->kind == VALUE_POINTER && value->object == target->value->object && value->number)
            return true;
    }
    return false;
}

static int64_t index_at(int64_t offset, int64_t element)
{
    return element ? offset / element - (offset % element < 0) : 0;
}

/* "at offset 4096 of its 4096 bytes (element 1024 of 1024)" */
static const char *offset_phrase(struct diagnosis_context *context, int64_t offset, uint64_t size,
                                 int64_t element, const char *whose)
{
    const char *elements = element > 1 && (uint64_t)offset >= size
                               ? phrase(context, " (element %" PRId64 " of %" PRIu64 ")",
                                        index_at(offset, element), size / element)
                               : "";
    return phrase(context, "at offset %" PRId64 " of %s %" PRIu64 " bytes%s%s", offset,
                  *whose ? "the" : "its", size, whose, elements);
}

static const char *buffer_phrase(struct diagnosis_context *context, const struct bad_access *access,
                                 const struct launch_argument *target)
{
    uint32_t object = bound_object(context, target);
    uint64_t size = bound_size(context, target);
    cite_call(context, phrase(context, "%s was made by", capitalized(context, context->memory)),
              model_object(context->model, object)->maker);

    bool is_whole = object == access->object && target->value->kind != VALUE_POINTER;
    int64_t offset =
        (int64_t)((uint64_t)access->offset - (is_whole ? 0 : bound_offset(context, target)));
    bool starts_inside = (uint64_t)offset < size;
    if (starts_inside && access->size <= size - offset)
        return lost_memory_phrase(context, object);

    const struct source_type *type = bound_type(context, target);
    int64_t element =
        (int64_t)MIN(type->size ?: access->named.is_measured * access->size, INT32_MAX);
    int64_t index = index_at(offset, element);
    bool is_pooled = is_in_pool(context, target);
    if (is_pooled)
        add_evidence(context,
                     "%s points to byte %" PRIu64 " of %s, so its own array may end sooner.",
                     capitalized(context, context->memory), target->value->number,
                     object_phrase(context, object));
    if (type->size && !is_pooled && size % element != 0)
        add_evidence(context,
                     "On the device a %s takes %s, and the buffer's size is no multiple of that.",
                     keep(context, type_pointee_text(type)), size_phrase(context, element));

    if (index > INT32_MAX && index <= UINT32_MAX && (int32_t)index > -WRAPPED_REACH)
        add_evidence(context, "That index is what %d becomes as an unsigned number of 32 bits.",
                     (int32_t)index);

    const char *reach =
        starts_inside ? phrase(context, "%s ", size_phrase(context, access->size)) : "";
    return phrase(context, "%s out of bounds, %s%s%s", context->memory, reach,
                  offset_phrase(context, offset, size, element,
                                is_pooled ? " that its allocation has from there on" : ""),
                  origin_phrase(context, access, index, element));
}

/* For memory that is no argument: a variable, or an allocation that a stored pointer led to. */
static const char *measured_phrase(struct diagnosis_context *context,
                                   const struct bad_access *access)
{
    const struct named_memory *named = &access->named;
    const char *name = named_memory_phrase(context, named, access->space, access->line);
    context->memory = name ?: access->object ? object_phrase(context, access->object) : NULL;
    cite_call(context, "That memory was made by",
              model_object(context->model, access->object)->maker);
    if (access->object && model_ended_by(context->model, access->object, context->call->began))
        return lost_memory_phrase(context, access->object);

    const char *space = space_phrase(context, access->space);
    const char *memory = context->memory ?: phrase(context, "%s memory", space ?: "global");
    const char *whose = named->is_dynamic                          ? " that the launch gives it"
                        : g_strcmp0(access->space, "private") == 0 ? " that its function has there"
                                                                   : "";
    int64_t element = (int64_t)access->size;
    return phrase(context, "%s%s out of bounds, %s%s", memory,
                  name && space ? phrase(context, ", in %s memory,", space) : "",
                  offset_phrase(context, access->offset, named->size, element, whose),
                  origin_phrase(context, access, index_at(access->offset, element), element));
}

static const char *place_phrase(struct diagnosis_context *context, const struct bad_access *access)
{
    if (access->array)
        return array_phrase(context, access);

    const struct launch_argument *target = find_target(context, access);
    context->memory = target ? argument_name_phrase(context, target) : NULL;
    if (target && memory_size(context, bound_object(context, target)))
        return buffer_phrase(context, access, target);
    if (access->named.is_measured)
        return measured_phrase(context, access);
    return loose_place_phrase(context, access, target);
}

static const char *verb_of(enum fault_access direction)
{
    if (direction == ACCESS_READ)
        return "reads";
    return direction == ACCESS_WRITE ? "writes" : "accesses";
}

const char *misaligned_phrase(struct diagnosis_context *context, const struct bad_access *access)
{
    const char *opening = access_opening(context, access);
    const struct launch_argument *target = find_target(context, access);
    context->memory =
        target ? argument_name_phrase(context, target)
               : named_memory_phrase(context, &access->named, access->space, access->line);

    uint64_t start = target ? bound_offset(context, target) : 0;
    const char *memory =
        context->memory
            ?: phrase(context, "%s memory", space_phrase(context, access->space) ?: "global");
    const char *place = access->named.is_measured
                            ? phrase(context, "at offset %" PRId64 " of %s",
                                     (int64_t)(access->offset - start), memory)
                            : phrase(context, "of %s", memory);
    const char *reason = start % MAX(access->size, 1) == 0
                             ? ""
                             : phrase(context, "; %s itself starts %s into its allocation", memory,
                                      size_phrase(context, start));
    return phrase(context,
                  "%s %s %s, which is misaligned: the address must be a multiple of %" PRIu64 "%s",
                  opening, size_phrase(context, access->size), place, access->size, reason);
}

const char *actor_opening(struct diagnosis_context *context, const struct bad_access *access)
{
    cite_line(context, access->line);
    cite_index_statements(context, access->line);
    if (access->has_work_item && !access->is_whole_group)
        cite_work_item(context, access->work_item);
    cite_call(context, "Launched by", access->launch);

    const char *line =
        access->line ? phrase(context, " at %s", line_phrase(context, access->line)) : "";
    return phrase(context, "In kernel %s%s, %s", context->launch.name, line,
                  actor_phrase(context, access));
}

const char *access_opening(struct diagnosis_context *context, const struct bad_access *access)
{
    return phrase(context, "%s %s", actor_opening(context, access), verb_of(access->direction));
}

const char *access_phrase(struct diagnosis_context *context, const struct bad_access *access)
{
    const char *opening = access_opening(context, access);
    return phrase(context, "%s %s", opening, place_phrase(context, access));
}
