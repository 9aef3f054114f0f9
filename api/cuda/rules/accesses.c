/* Bad accesses of which more can be said than that they are out of bounds. */
#include "api/cuda/rules/explanation.h"
#include "api/cuda/rules/own_rules.h"
#include "diagnosis/access/access_phrases.h"
#include "diagnosis/access/checked_access.h"
#include "diagnosis/access/inputs_in_words.h"
#include "diagnosis/access/writers.h"
#include "diagnosis/runs/checks.h"

/* Where Linux puts a program's memory. */
#define LOWEST_HOST_ADDRESS UINT64_C(0x400000)
#define HIGHEST_HOST_ADDRESS (UINT64_C(1) << 48)

bool rule_misaligned_access(struct diagnosis_context *context)
{
    const struct checker_finding *finding = find_ending(context);
    struct bad_access access;
    if (!finding || finding->kind != FINDING_UNALIGNED || !take_finding(context, finding, &access))
        return false;

    const char *text = misaligned_phrase(context, &access);
    return conclude(context, certainty_of_run(context), "%s.", text);
}

/* ---- An overflow */

bool rule_index_overflow(struct diagnosis_context *context)
{
    const struct checker_finding *finding = find_ending(context);
    struct bad_access access;
    if (!finding || !is_invalid_access(finding) || !take_finding(context, finding, &access))
        return false;

    /* A wrong index moves an access by less than this. */
    uint64_t size = memory_size(context, access.object);
    bool is_far = access.offset < INT32_MIN / 2 ||
                  (access.offset > 0 && access.offset - size > INT32_MAX / 2);
    struct explanation explanation =
        is_far || size > INT32_MAX ? explain(context, &access) : (struct explanation){0};
    if (!explanation.has_overflow)
        return false;

    const struct launch_argument *argument = explanation.argument;
    const char *opening = access_opening(context, &access);
    context->memory =
        argument ? argument_name_phrase(context, argument) : object_phrase(context, access.object);
    if (explanation.overflow_line && explanation.overflow_line != access.line)
        cite_other_line(context, "The overflow is", explanation.overflow_line);
    add_evidence(context,
                 "With 64 bits for the same sums and products, the access is at offset %" PRId64
                 ", within bounds.",
                 explanation.exact_offset);

    const char *place =
        explanation.overflow_line
            ? phrase(context, " at %s", line_phrase(context, explanation.overflow_line))
            : "";
    return conclude(context, certainty_of_run(context),
                    "%s %s out of bounds, at offset %" PRId64 " of its %" PRIu64
                    " bytes, as its index overflows 32 bits%s, where it comes to %" PRId64
                    "; compute it in 64 bits.",
                    opening, context->memory,
                    (int64_t)(access.offset - (argument ? bound_offset(context, argument) : 0)),
                    argument ? bound_size(context, argument) : size, place, explanation.overflown);
}

/* ---- A pointer to no memory of the device's */

static const struct launch_argument *argument_holding(const struct diagnosis_context *context,
                                                      const struct object *memory, uint64_t offset)
{
    const struct launch_argument *found = NULL;
    FOR_EACH (argument, context->launch.arguments) {
        if (bound_object(context, argument) == memory->id &&
            bound_offset(context, argument) <= offset &&
            (!found || bound_offset(context, argument) > bound_offset(context, found)))
            found = argument;
    }
    return found;
}

/* "`values`", or "the pointer in `.data` of element 1 of `rows`, written by …,". */
static const char *pointer_phrase(struct diagnosis_context *context,
                                  const struct explanation *explanation)
{
    if (explanation->argument)
        return argument_name_phrase(context, explanation->argument);

    uint64_t address = explanation->pointer_address;
    const struct object *memory = memory_at_address(context->model, address, context->call->began);
    if (!memory)
        return "a pointer";

    struct element element = {.memory = memory->id, address - memory->address, sizeof address};
    element.argument = argument_holding(context, memory, element.offset);
    const char *place = element.argument ? element_phrase(context, &element)
                                         : phrase(context, "byte %" PRIu64 " of %s", element.offset,
                                                  object_phrase(context, memory->id));
    const char *writer = writer_phrase(context, &element, find_writer(context, &element));
    return phrase(context, "the pointer in %s%s", place, writer);
}

static void cite_use_by_host(struct diagnosis_context *context, uint64_t pointer)
{
    for (size_t i = context->trace->calls.count; i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        const struct value *sides[] = {call_value(call, MEANS_FROM), call_value(call, MEANS_TO)};
        for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
            const struct object *region = trace_object(context->trace, sides[side]->object);
            if (region && region->kind == OBJECT_HOST && pointer - region->address < region->size)
                return add_evidence(context, "%s has that address on the host's side.",
                                    call_phrase(context, call));
        }
    }
}

static const char *value_phrase(struct diagnosis_context *context, uint64_t pointer)
{
    if (pointer == 0)
        return "a null pointer";

    bool may_be_hosts =
        pointer >= LOWEST_HOST_ADDRESS && pointer < HIGHEST_HOST_ADDRESS && pointer != UINT32_MAX;
    if (may_be_hosts)
        cite_use_by_host(context, pointer);
    return phrase(context,
                  "%#" PRIx64 ", and lies in no memory that CUDA has allocated or pinned%s",
                  pointer, may_be_hosts ? ", as a pointer to host memory does" : "");
}

/* Memory may have come from a call that is not recorded, or before the trace began. */
static enum certainty certainty_of_pointer(struct diagnosis_context *context)
{
    if (!has_call(context->trace, EFFECT_UNREPLAYABLE))
        return certainty_of_run(context);

    add_evidence(context, "The application made calls that are not understood, and one of those "
                          "may have made that memory.");
    return BLAMES_NOBODY;
}

bool rule_stray_pointer(struct diagnosis_context *context)
{
    const struct checker_finding *finding = find_ending(context);
    struct bad_access access;
    if (!finding || !is_invalid_access(finding) || !take_finding(context, finding, &access))
        return false;

    const struct call *release =
        model_ended_by(context->model, access.object, context->call->began);
    struct explanation explanation =
        release || !access.named.is_measured ? explain(context, &access) : (struct explanation){0};
    const struct object *memory =
        memory_at_address(context->model, explanation.pointer, context->call->began);
    if (!explanation.has_pointer || (memory && (!release || memory->id != access.object)))
        return false;

    const char *opening = access_opening(context, &access);
    const char *pointer = pointer_phrase(context, &explanation);
    context->memory = explanation.argument ? pointer : NULL;
    if (!memory) {
        const char *value = value_phrase(context, explanation.pointer);
        return conclude(context, certainty_of_pointer(context), "%s through %s, which is %s.",
                        opening, pointer, value);
    }

    context->rule = "released-object";
    cite_call(context, "Made by", model_object(context->model, memory->id)->maker);
    return conclude(context, certainty_of_run(context),
                    "%s through %s, whose memory was freed by %s.", opening, pointer,
                    call_phrase(context, release));
}
