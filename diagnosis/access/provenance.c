#include "diagnosis/access/provenance.h"

#include <math.h>

#include "core/edit/calls.h"
#include "diagnosis/access/inputs_in_words.h"
#include "diagnosis/access/writers.h"
#include "diagnosis/context/phrases.h"
#include "diagnosis/runs/narrow.h"
#include "source/text/typed_values.h"
#include <inttypes.h>

enum {
    MOST_STEPS = 8,
    NAMED_STEPS = 1, /* after which a value that is only passed on is sought in the uploads */
    MOST_UPLOADS = 2,
    MOST_ARGUMENTS = 40, /* that are changed */
    WILD = 1 << 16,      /* a number of this size stands out among a kernel's inputs */
    WILD_RATIO = 4,      /* by which it may shrink and still be the same bad value */
};

static const char *follow(struct diagnosis_context *context, const struct element *element,
                          const struct number_type *type, int steps);

/* Infinite for a NaN too. */
static double magnitude(const struct number_type *type, const void *bytes)
{
    double value = number_value(type, bytes);
    return isnan(value) ? INFINITY : fabs(value);
}

/* ---- The input that decides */

struct input {
    struct element element;
    struct number_type type;              /* of that */
    const struct launch_argument *scalar; /* in place of an element */
    double magnitude;
};

static struct input find_element_input(const struct sample *sample)
{
    struct diagnosis_context *context = sample->context;
    struct input best = {0};
    for (size_t i = 0;
         i < MIN(context->launch.arguments.count, MOST_ARGUMENTS) && !isinf(best.magnitude); i++) {
        struct element element = find_deciding_element(sample, &context->launch.arguments.items[i]);
        if (!element.argument)
            continue;

        struct number_type type = element_number(context, &element);
        double size = magnitude(&type, element_bytes(context, &element));
        if (!best.element.argument || size > best.magnitude)
            best = (struct input){element, type, NULL, size};
    }
    return best;
}

static bool recovers_with_one(const struct sample *sample, const struct launch_argument *argument,
                              const struct number_type *type)
{
    const float single = 1;
    const double wide = 1;
    const uint64_t whole = 1;
    const void *one = !type->is_float             ? (const void *)&whole
                      : type->size == sizeof wide ? (const void *)&wide
                                                  : &single;
    g_autoptr(GBytes) bytes = g_bytes_new(one, type->size);
    return sample_recovers(sample, &(struct change){.scalar = argument, .bytes = bytes});
}

/* A count ends any work where it is 0, so for an ordinary number that alone shows nothing. */
static struct input find_scalar_input(const struct sample *sample, const struct sample *exact)
{
    struct diagnosis_context *context = sample->context;
    struct input best = {0};
    for (size_t i = 0; i < MIN(context->launch.arguments.count, MOST_ARGUMENTS); i++) {
        const struct launch_argument *argument = &context->launch.arguments.items[i];
        struct number_type type;
        if (bound_type(context, argument)->is_pointer ||
            !type_number(bound_type(context, argument), &type) || !argument->setter ||
            value_byte_count(argument->value) != type.size)
            continue;

        double size = magnitude(&type, g_bytes_get_data(argument->value->bytes, NULL));
        if (best.scalar && size <= best.magnitude)
            continue;
        if (size == 0 ? recovers_with_one(sample, argument, &type)
            : isinf(size)
                ? scalar_decides(sample, argument)
                : exact && scalar_moves_value(exact, argument) && scalar_decides(sample, argument))
            best = (struct input){.scalar = argument, .magnitude = size};
    }
    return best;
}

/* `exact`, which may be NULL, is the same sample with an observer that tells any change. */
static struct input find_input(const struct sample *sample, const struct sample *exact)
{
    struct input element = find_element_input(sample);
    if (element.magnitude >= WILD && !(exact && isfinite(element.magnitude)))
        return element;

    struct input scalar = find_scalar_input(sample, exact);
    bool stands_out =
        scalar.scalar && (scalar.magnitude == 0 ? element.magnitude < WILD
                                                : scalar.magnitude >= MAX(element.magnitude, WILD));
    return stands_out || !element.element.argument ? scalar : element;
}

static const char *input_phrase(struct diagnosis_context *context, const struct input *input,
                                int steps)
{
    if (input->scalar)
        return phrase(context, "%s, set by %s", scalar_phrase(context, input->scalar),
                      call_phrase(context, input->scalar->setter));
    if (!input->element.argument)
        return NULL;

    const char *element = valued_element_phrase(context, &input->element);
    return phrase(context, "%s%s", element, follow(context, &input->element, &input->type, steps));
}

const char *deciding_input_phrase(const struct sample *sample)
{
    struct input input = find_input(sample, NULL);
    cite_element(sample->context, &input.element);
    return input_phrase(sample->context, &input, 0);
}

/* ---- An earlier launch */

/* What that launch left in memory. */
struct output {
    struct element place;
    struct number_type type;
    uint64_t bits;
    uint64_t launch;
};

static bool read_output(const struct output *output, const struct replay_result *result,
                        uint64_t *bits)
{
    const struct call_snapshot *snapshot = replay_snapshot(result, output->launch);
    GBytes *contents = snapshot ? contents_of(&snapshot->after, output->place.memory) : NULL;
    const void *bytes =
        contents ? g_bytes_get_region(contents, 1, output->place.offset, output->type.size) : NULL;
    if (bytes)
        memcpy(bits, bytes, output->type.size);
    return bytes != NULL;
}

static bool is_as_bad(const struct output *output, uint64_t bits)
{
    double first = magnitude(&output->type, &output->bits);
    return first >= WILD ? magnitude(&output->type, &bits) >= first / WILD_RATIO
                         : bits == output->bits;
}

static bool has_written(const struct replay_result *result, const void *sought)
{
    const struct output *output = sought;
    uint64_t bits = 0;
    return read_output(output, result, &bits) && bits == output->bits;
}

static struct observation observe_badness(const struct sample *sample,
                                          const struct replay_result *result,
                                          G_GNUC_UNUSED const uint64_t *work_item)
{
    uint64_t bits = 0;
    bool is_valid = read_output(sample->sought, result, &bits);
    return (struct observation){is_valid, is_valid && is_as_bad(sample->sought, bits), 0};
}

/* A wild value must stay wild, or the change has only put another in its place. */
static struct observation observe_bits(const struct sample *sample,
                                       const struct replay_result *result,
                                       G_GNUC_UNUSED const uint64_t *work_item)
{
    uint64_t bits = 0;
    bool is_valid = read_output(sample->sought, result, &bits);
    const struct output *output = sample->sought;
    bool is_wild = magnitude(&output->type, &output->bits) >= WILD;
    return (struct observation){is_valid, is_valid && (!is_wild || is_as_bad(output, bits)),
                                (int64_t)bits};
}

/* For the launch at fault, which has left `output`. */
static const char *launch_input_phrase(struct diagnosis_context *context,
                                       const struct output *output, int steps)
{
    /* Where the value was there before, any work-item would seem to have written it. */
    const void *earlier = element_bytes(context, &output->place);
    if (!earlier || memcmp(earlier, &output->bits, output->type.size) == 0)
        return NULL;

    SCOPED(part) part = narrow_to_writer(context, output->place.memory, has_written, output);
    struct sample sample = {context,
                            context->replayed,
                            standing_checker(context) ?: context->device,
                            observe_badness,
                            output,
                            .output = output->place.memory};
    memcpy(sample.work_item, part.first, sizeof sample.work_item);
    if (!part.trace || !sample_start(&sample))
        return NULL;

    announce(context, "changing the inputs of %s one by one", context->launch.name);
    struct sample exact = sample;
    exact.observe = observe_bits;
    exact.unchanged = sample_replay(&exact, &(struct change){0});
    if (exact.unchanged.value != (int64_t)output->bits)
        return NULL;

    /* Many kernels only move values about. */
    struct input input = {.element = find_index_element(&exact, (int64_t)output->bits, 1)};
    if (input.element.argument)
        input.type = element_number(context, &input.element);
    else
        input = find_input(&sample, &exact);
    return input_phrase(context, &input, steps);
}

/* ---- A copy */

/* For the call at fault, which has left `output`. */
static const char *copy_input_phrase(struct diagnosis_context *context, const struct output *output,
                                     int steps)
{
    SCOPED(access_list) accesses = model_accesses(context->model, context->call);
    const struct access *from = NULL;
    const struct access *to = NULL;
    FOR_EACH (access, accesses) {
        from = access->reads && access->is_exact ? access : from;
        to = access->writes && access->is_exact ? access : to;
    }
    if (!from || !to || from->size != to->size ||
        trace_object_kind(context->trace, from->whole) == OBJECT_HOST)
        return NULL;

    struct element source = output->place;
    source.memory = from->whole;
    source.offset += from->offset - to->offset;
    if (!element_bytes(context, &source))
        return NULL;
    return phrase(context, "%s%s", object_phrase(context, from->object),
                  follow(context, &source, &output->type, steps));
}

/* ---- A value that many launches pass on unchanged */

static bool moves_with_upload(struct diagnosis_context *context, const struct output *output,
                              size_t index, size_t offset)
{
    AUTO(trace) changed = trace_copy(context->replayed);
    struct call *upload = trace_edit_call(changed, index);
    size_t size = value_byte_count(call_upload(upload));
    char *data = g_memdup2(g_bytes_get_data(call_upload(upload)->bytes, NULL), size);
    uint64_t other = output->bits ^ 1;
    memcpy(data + offset, &other, output->type.size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
    call_set_upload(upload, bytes);

    const char *remark =
        phrase(context, ", with byte %zu of call %" PRIu64 " changed,", offset, upload->began);
    GBytes *contents = replay_contents(contents_before_in(context, changed, remark, context->call),
                                       output->place.memory);
    const void *found =
        contents ? g_bytes_get_region(contents, 1, output->place.offset, output->type.size) : NULL;
    return found && memcmp(found, &other, output->type.size) == 0;
}

/* The upload that has the value, and whose change comes through to the call at fault; or NULL. */
static const char *upload_phrase(struct diagnosis_context *context, const struct output *output)
{
    size_t size = output->type.size;
    int tries = magnitude(&output->type, &output->bits) >= WILD ? MOST_UPLOADS : 0;
    for (size_t i = trace_call_index(context->trace, output->launch); tries > 0 && i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        size_t count =
            call->restores || call->is_added ? 0 : value_byte_count(call_upload(call)) / size;
        const char *data = count ? g_bytes_get_data(call_upload(call)->bytes, NULL) : NULL;
        for (size_t k = 0; k < count && tries > 0; k++) {
            if (memcmp(data + k * size, &output->bits, size) != 0)
                continue;

            tries--;
            if (moves_with_upload(context, output, i, k * size))
                return phrase(context, "element %zu of the data given to %s", k,
                              call_phrase(context, call));
        }
    }
    return NULL;
}

/* ---- Together */

static const char *follow(struct diagnosis_context *context, const struct element *element,
                          const struct number_type *type, int steps)
{
    const struct call *writer = find_writer(context, element);
    const char *written = writer_phrase(context, element, writer);
    if (!*written || steps == MOST_STEPS || !call_has(writer, EFFECT_LAUNCH | EFFECT_TRANSFER))
        return written;

    struct output output = {*element, *type, .launch = writer->began};
    memcpy(&output.bits, element_bytes(context, element), type->size);

    const char *upload = steps >= NAMED_STEPS ? upload_phrase(context, &output) : NULL;
    if (upload)
        return phrase(context, "%s, and passed on unchanged from %s", written, upload);

    SCOPED(detour) detour = context_detour(context, writer);
    const char *input = call_has(writer, EFFECT_LAUNCH)
                            ? launch_input_phrase(context, &output, steps + 1)
                            : copy_input_phrase(context, &output, steps + 1);
    return input ? phrase(context, "%s from %s", written, input) : written;
}

const char *history_phrase(struct diagnosis_context *context, const struct element *element)
{
    struct element whole = *element;
    struct number_type type = element_number(context, &whole);
    return follow(context, &whole, &type, 0);
}
