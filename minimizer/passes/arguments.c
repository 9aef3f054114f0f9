/* Zeros in the arguments that come with a launch, and no memory that none of them leads to. */
#include "core/edit/calls.h"
#include "core/edit/dependence.h"
#include "core/trace/api_model.h"
#include "minimizer/passes/pass.h"

enum {
    WORD = 8 /* bytes: an address stays whole */
};

/* An argument, or a word of a longer one. */
struct part {
    size_t argument;
    size_t offset;
};

static size_t part_size(const struct value *argument, size_t offset)
{
    return MIN(value_byte_count(argument) - offset, (size_t)WORD);
}

static GArray *parts_that_are_set(const struct value *arguments)
{
    static const char zeros[WORD];
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    for (size_t i = 0; i < arguments->list.count; i++) {
        const struct value *argument = value_item(arguments, i);
        if (argument->kind == VALUE_POINTER)
            g_array_append_val(parts, ((struct part){i, 0}));

        for (size_t at = 0; argument->kind == VALUE_BYTES && at < value_byte_count(argument);
             at += WORD) {
            const char *bytes = g_bytes_get_data(argument->bytes, NULL);
            if (memcmp(bytes + at, zeros, part_size(argument, at)) != 0)
                g_array_append_val(parts, ((struct part){i, at}));
        }
    }
    return parts;
}

static struct trace *without_parts(const struct halving *halving, size_t begin, size_t end)
{
    const struct part *parts = halving->things;
    const struct subject *subject = halving->subject;
    if (!IS_NEW(subject, subject->call->began, parts[begin].argument, parts[begin].offset,
                end - begin))
        return NULL;

    struct call *launch = NULL;
    struct trace *candidate = copy_for_call(subject, &launch);
    for (size_t i = begin; i < end; i++)
        launch_fill_argument(launch, parts[i].argument, parts[i].offset, WORD, 0);
    return candidate;
}

struct trace *zero_launch_arguments(const struct subject *subject)
{
    g_autoptr(GArray) parts = parts_that_are_set(call_value(subject->call, MEANS_ARGUMENTS));
    return propose_halves(&(struct halving){subject, parts->data, without_parts, NULL}, parts->len);
}

/* ---- Memory */

static struct trace *without_memory(const struct halving *halving, size_t begin, size_t end)
{
    const size_t *makers = halving->things;
    const struct trace *trace = halving->subject->trace;
    if (!IS_NEW(halving->subject, trace->calls.items[makers[begin]]->began, end - begin))
        return NULL;

    g_autofree bool *keep = g_new(bool, trace->calls.count);
    memset(keep, true, trace->calls.count);
    for (size_t i = begin; i < end; i++)
        keep[makers[i]] = false;
    return trace_with_calls(trace, keep);
}

/* With one space of addresses, no call shows that a launch can do without an allocation. */
struct trace *drop_memory(const struct subject *subject)
{
    const struct trace *trace = subject->trace;
    const struct call *fault = trace_call(trace, subject->clues->call_number);
    if (!fault || !api_models[trace_api(trace)]->has_one_address_space)
        return NULL;

    g_autoptr(GArray) makers = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        if (call != fault && call_api(call)->result_kind == OBJECT_SVM &&
            !call_uses(fault, call->result.object))
            g_array_append_val(makers, i);
    }
    return propose_halves(&(struct halving){subject, makers->data, without_memory, NULL},
                          makers->len);
}
