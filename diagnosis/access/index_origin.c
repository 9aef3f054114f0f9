#include "diagnosis/access/index_origin.h"

#include "core/edit/calls.h"
#include "diagnosis/access/inputs_in_words.h"
#include "diagnosis/access/writers.h"
#include "diagnosis/context/phrases.h"
#include "diagnosis/runs/checks.h"
#include "diagnosis/runs/watch.h"
#include <math.h>

enum {
    MOST_ARGUMENTS = 40, /* that are changed */
    MOST_ELEMENTS = 3,
    NEAR_BYTES = 8 << 20,
    ORDINARY = 1 << 16, /* a number below this is no wild one */
};

/* ---- Seeing the access again */

/* A changed input may make another access fault first, which says nothing about this one. */
static bool is_beside_other_memory(const struct replay_result *result, const struct placement *own)
{
    const struct placement *hit = replay_guard_hit(result);
    return hit && hit->address != own->address &&
           result->fault.address - (hit->address - NEAR_BYTES) < hit->size + 2 * NEAR_BYTES;
}

static struct observation observe_fault(const struct sample *sample,
                                        const struct replay_result *result,
                                        G_GNUC_UNUSED const uint64_t *work_item)
{
    const struct bad_access *access = sample->sought;
    const struct placement *placement = replay_placement(result, access->object);
    if (result->ending != ENDING_FAULT || !result->fault.has_address || !placement ||
        is_beside_other_memory(result, placement))
        return (struct observation){.is_valid = result->ending == ENDING_FINISHED};
    return (struct observation){true, true, (int64_t)(result->fault.address - placement->address)};
}

static struct observation observe_finding(const struct sample *sample,
                                          const struct replay_result *result,
                                          const uint64_t *work_item)
{
    const struct bad_access *access = sample->sought;
    FOR_EACH (finding, result->checker_findings) {
        if (is_invalid_access(finding) && finding->line == access->line &&
            finding->object == access->object &&
            memcmp(finding->work_item, work_item, sizeof finding->work_item) == 0)
            return (struct observation){true, true,
                                        access->object || finding->named.is_measured
                                            ? finding->offset
                                            : (int64_t)finding->address};
    }
    return (struct observation){.is_valid = result->ending == ENDING_FINISHED};
}

static struct observation observe_index(const struct sample *sample,
                                        const struct replay_result *result,
                                        const uint64_t *work_item)
{
    const struct bad_access *access = sample->sought;
    SCOPED(bad_value_list) values = watch_read(context_watch(sample->context), result);
    FOR_EACH (value, values) {
        if (value->site == access->array &&
            memcmp(value->work_item, work_item, sizeof value->work_item) == 0)
            return (struct observation){true, true, value->index};
    }
    return (struct observation){.is_valid = result->ending == ENDING_FINISHED};
}

/* On the device that faults where that shows this very access, and else on the checker. */
static bool start_sample(struct sample *sample, const struct bad_access *access)
{
    struct diagnosis_context *context = sample->context;
    memcpy(sample->work_item, access->work_item, sizeof sample->work_item);

    sample->device = context->device;
    sample->observe = access->array ? observe_index : observe_fault;
    if (access->array)
        return sample_start(sample);
    if (access->object && !standing_checker(context) && sample_start(sample) &&
        sample->unchanged.value == access->offset)
        return true;

    sample->device = context->checker;
    sample->observe = observe_finding;
    sample->time_limit = 0;
    return access->is_checked && sample_start(sample);
}

/* ---- The inputs */

static size_t argument_count(const struct sample *sample)
{
    return MIN(sample->context->launch.arguments.count, MOST_ARGUMENTS);
}

/* Whether an integer by itself is out of the range of any index into the access's target. */
static bool is_wild(const struct sample *sample, const struct launch_argument *argument,
                    uint64_t length)
{
    const struct value *value = argument->value;
    struct number_type type;
    if (!type_number(bound_type(sample->context, argument), &type) || type.is_float ||
        value_byte_count(value) != type.size)
        return false;

    uint64_t number = 0;
    memcpy(&number, g_bytes_get_data(value->bytes, NULL), type.size);
    return number > length && scalar_decides(sample, argument);
}

/* Lists the numbers that move the access. One that is wild is returned at once. */
static const struct launch_argument *find_scalars(const struct sample *sample, uint64_t length,
                                                  struct string_list *inputs)
{
    for (size_t i = 0; i < argument_count(sample); i++) {
        const struct launch_argument *argument = &sample->context->launch.arguments.items[i];
        if (!scalar_moves_value(sample, argument))
            continue;
        if (is_wild(sample, argument, length))
            return argument;

        string_list_add(inputs, "%s", scalar_phrase(sample->context, argument));
    }
    return NULL;
}

/* One that moves the access comes before one that only ends it, as a bound of a loop does. */
static struct element find_element(const struct sample *sample)
{
    struct element best = {0};
    int found = 0;
    for (size_t i = 0; i < argument_count(sample) && found < MOST_ELEMENTS; i++) {
        struct element element =
            find_deciding_element(sample, &sample->context->launch.arguments.items[i]);
        if (!element.argument)
            continue;

        found++;
        if (element.moves > best.moves || !best.argument)
            best = element;
        else if (element.moves)
            add_evidence(sample->context, "The index also changes with %s.",
                         element_phrase(sample->context, &element));
    }
    return best;
}

static struct index_origin from_element(struct diagnosis_context *context, const char *claim,
                                        const struct element *element)
{
    cite_element(context, element);
    return (struct index_origin){phrase(context, "%s %s", claim, element_phrase(context, element)),
                                 .element = *element};
}

/* An ordinary number that does not move a far index only decides whether the statement is reached.
 */
static bool is_mere_condition(struct diagnosis_context *context, struct element element,
                              int64_t index, uint64_t length)
{
    struct number_type type = element_number(context, &element);
    double value = number_value(&type, element_bytes(context, &element));
    return !element.moves && !(type.is_float && value == 0) &&
           (index < -ORDINARY || (index > 0 && (uint64_t)index > length + ORDINARY)) &&
           fabs(value) < ORDINARY;
}

static struct index_origin from_inputs(const struct sample *sample, int64_t index, uint64_t length)
{
    struct diagnosis_context *context = sample->context;
    SCOPED(string_list) inputs = {0};
    const struct launch_argument *wild = find_scalars(sample, length, &inputs);
    if (wild) {
        add_evidence(context, "With 0 for %s, the access is within bounds.",
                     argument_name_phrase(context, wild));
        if (wild->setter != context->call)
            cite_call(context, "It was set by", wild->setter);
        return (struct index_origin){.phrase = phrase(context, "the index is computed from %s",
                                                      scalar_phrase(context, wild)),
                                     .is_hosts = true};
    }

    struct element element = find_element(sample);
    if (!element.moves && work_item_moves_value(sample))
        string_list_add(&inputs,
                        api_words(context)->counts_by_group ? "the %s's id, in a launch of %s"
                                                            : "the %s's id, in a range of %s",
                        api_words(context)->item,
                        keep(context, launch_range_text(&context->launch)));

    const char *list = inputs.count ? keep(context, string_list_in_prose(&inputs)) : NULL;
    if (!element.moves && list)
        return (struct index_origin){.phrase = phrase(context, "the index changes with %s", list)};
    if (list)
        add_evidence(context, "The index also changes with %s.", list);
    if (element.argument && is_mere_condition(context, element, index, length)) {
        add_evidence(context, "With another value in %s, the access is not made.",
                     valued_element_phrase(context, &element));
        return (struct index_origin){.phrase = "no input was seen to move the index"};
    }
    if (!element.argument)
        return (struct index_origin){0};

    add_evidence(context, "The input that decides is %s.",
                 valued_element_phrase(context, &element));
    return from_element(context, element.moves ? "the index is computed from" : "it depends on",
                        &element);
}

struct index_origin find_index_origin(struct diagnosis_context *context,
                                      const struct bad_access *access, int64_t index,
                                      uint64_t element_size)
{
    if (!access->has_work_item)
        return (struct index_origin){0};

    AUTO(trace) watched = access->array
                              ? trace_with_watch(context->replayed, context_watch(context),
                                                 SITE_INDEX, (struct replacement){true, NULL})
                              : NULL;
    struct sample sample = {context, watched ?: context->replayed, .sought = access};
    announce(context, "changing the inputs of %s one by one", context->launch.name);
    if (!start_sample(&sample, access))
        return (struct index_origin){0};

    int64_t step = access->array ? 1 : (int64_t)element_size;
    struct element element = step ? find_index_element(&sample, index, step) : (struct element){0};
    if (element.argument) {
        struct index_origin origin = from_element(context, "the index was read from", &element);
        const struct call *writer = find_writer(context, &element);
        origin.is_hosts = writer && !writer->restores && !writer->is_added &&
                          call_upload(writer)->kind != VALUE_NULL;
        return origin;
    }

    uint64_t length = access->array ? access->array->bounds.length
                                    : (memory_size(context, access->object) ?: access->named.size) /
                                          MAX(element_size, 1);
    return from_inputs(&sample, index, length ?: INT32_MAX);
}
