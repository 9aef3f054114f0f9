#include "api/cuda/rules/given_memory.h"

#include <inttypes.h>

#include "core/edit/calls.h"
#include "diagnosis/context/phrases.h"
#include "diagnosis/runs/checks.h"
#include "runner/apis/checker.h"

enum {
    MOST_POINTERS = 12,
    MOST_LAUNCHES = 200, /* that are searched for one that was given a pointer */
};

bool is_binary_only(const struct diagnosis_context *context)
{
    return !api_checkers[API_CUDA]->has_code(context->model, context->call);
}

const char *obstacle_phrase(struct diagnosis_context *context)
{
    if (is_binary_only(context))
        return "the kernel has neither source nor PTX";

    const struct replay_result *result = context_checks(context)->result;
    if (!result)
        return "the calls were not run on ptx";
    if (result->ending == ENDING_FINISHED)
        return is_data_exact(context) ? "it does not come on ptx"
                                      : "it does not come on ptx with the data that was recorded";
    return phrase(context, "the replay on ptx ends with \"%s\"", result->detail ?: "an error");
}

static bool points_at(const struct value *value, const struct value *pointer)
{
    return value->kind == VALUE_POINTER && value->object == pointer->object &&
           pointer->number - value->number < MAX(value->size, 1);
}

static bool is_given(const struct diagnosis_context *context, const struct call *call,
                     const struct value *pointer)
{
    SCOPED(launch) launch = {0};
    context_launch(context, call, &launch);
    FOR_EACH (argument, launch.arguments) {
        if (points_at(argument->value, pointer))
            return true;
    }
    return false;
}

/* ", with values from 0 to 3", where the copy's data is known and the argument points to integers.
 */
static const char *range_phrase(struct diagnosis_context *context,
                                const struct launch_argument *argument, const struct call *copy)
{
    const struct value *data = call_upload(copy);
    struct number_type type;
    if (!data->bytes || data->exactness != DATA_EXACT ||
        call_value(copy, MEANS_TO)->number != argument->value->number ||
        !type_number(bound_type(context, argument), &type) || type.is_float ||
        type.size < sizeof(int))
        return "";

    /* A trace leaves out the zeros at the end. */
    size_t size = value_byte_count(data);
    const char *bytes = g_bytes_get_data(data->bytes, NULL);
    double least = size + type.size <= data->size ? 0 : G_MAXDOUBLE;
    double most = -least;
    for (size_t at = 0; at < size; at += type.size) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + at, MIN(type.size, size - at));
        least = MIN(least, number_value(&type, &bits));
        most = MAX(most, number_value(&type, &bits));
    }
    return least <= most ? phrase(context, ", with values from %.0f to %.0f", least + 0, most + 0)
                         : "";
}

static const char *last_use_phrase(struct diagnosis_context *context,
                                   const struct launch_argument *argument)
{
    const struct value *pointer = argument->value;
    int launches = 0;
    for (size_t i = trace_call_index(context->trace, context->call->began);
         launches < MOST_LAUNCHES && i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        const struct value *to = call_value(call, MEANS_TO);
        if (call->restores || call->is_added || call->status != 0)
            continue;
        if (points_at(to, pointer))
            return phrase(context, "; %s wrote %s there last%s", call_phrase(context, call),
                          size_phrase(context, to->size), range_phrase(context, argument, call));

        launches += call_has(call, EFFECT_LAUNCH);
        if (call_has(call, EFFECT_LAUNCH) && is_given(context, call, pointer))
            return phrase(context, "; %s had it last", command_phrase(context, call));
    }
    return "";
}

static void cite_pointer(struct diagnosis_context *context, const struct launch_argument *argument)
{
    const struct value *pointer = argument->value;
    const struct call *release =
        model_ended_by(context->model, pointer->object, context->call->began);
    const char *state = release
                            ? phrase(context, "; %s has freed it", call_phrase(context, release))
                            : last_use_phrase(context, argument);
    add_evidence(context, "%s points to byte %" PRIu64 " of %s, which has %s%s.",
                 capitalized(context, argument_name_phrase(context, argument)), pointer->number,
                 object_phrase(context, pointer->object),
                 size_phrase(context, memory_size(context, pointer->object)), state);
}

void cite_given_memory(struct diagnosis_context *context)
{
    const struct call *earliest = trace_call(context->trace, context->fault->earliest_call_number);
    if (earliest && earliest != context->call && !context->row)
        add_evidence(context,
                     "The recording shows only that the fault lies between %s and this launch.",
                     command_phrase(context, earliest));

    int count = 0;
    FOR_EACH (argument, context->launch.arguments) {
        if (argument->value->kind == VALUE_POINTER && count++ < MOST_POINTERS)
            cite_pointer(context, argument);
    }
}
