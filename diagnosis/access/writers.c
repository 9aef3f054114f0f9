#include "diagnosis/access/writers.h"

#include <inttypes.h>

#include "core/edit/isolate.h"
#include "diagnosis/context/phrases.h"
#include "diagnosis/runs/narrow.h"

/* A launch may write all that is bound to it, but for what its parameters declare constant. */
static bool may_write(const struct diagnosis_context *context, const struct call *call,
                      uint32_t buffer)
{
    /* Its pointers may lie inside its arguments, or in memory. */
    if (call_has(call, EFFECT_LAUNCH) && call_api_model(call)->has_one_address_space)
        return true;

    const struct source_function *kernel =
        kernel_function(context->reader, call_value(call, MEANS_KERNEL)->object, NULL);
    SCOPED(access_list) accesses = model_accesses(context->model, call);
    FOR_EACH (access, accesses) {
        const struct source_parameter *parameter = function_parameter(kernel, access->argument);
        if (access->whole == buffer && access->writes && !(parameter && parameter->type.is_const))
            return true;
    }
    return false;
}

/* The calls that may have written the buffer, the latest first, back to its maker. */
static GPtrArray *possible_writers(const struct diagnosis_context *context, uint32_t buffer)
{
    GPtrArray *calls = g_ptr_array_new();
    for (size_t i = trace_call_index(context->trace, context->call->began); i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        bool makes = call->result.object == buffer;
        if (makes || (call->status == 0 && may_write(context, call, buffer)))
            g_ptr_array_add(calls, (void *)call);
        if (makes)
            break;
    }
    return calls;
}

enum comparison {
    VALUE_UNKNOWN,
    VALUE_SAME,
    VALUE_OTHER,
};

struct search {
    struct diagnosis_context *context;
    const struct element *element;
    const char *found; /* the element's bytes at the fault */
    struct trace *trace;
    const char *remark;
};

static const char *bytes_of(const struct element *element, const struct replay_result *result)
{
    GBytes *contents = replay_contents(result, element->memory);
    return contents ? g_bytes_get_region(contents, 1, element->offset, element->size) : NULL;
}

static enum comparison compare_before(const struct search *search, const struct call *call)
{
    if (call->result.object == search->element->memory)
        return VALUE_OTHER;

    const char *earlier = bytes_of(
        search->element, contents_before_in(search->context, search->trace, search->remark, call));
    if (!earlier)
        return VALUE_UNKNOWN;
    return memcmp(search->found, earlier, search->element->size) == 0 ? VALUE_SAME : VALUE_OTHER;
}

/* Memory that starts with no contents may hold the value by chance, so it is given another. */
static bool start_with_other_value(struct search *search)
{
    const struct element *element = search->element;
    size_t size = memory_size(search->context, element->memory);
    if (size < element->offset + element->size)
        return false;

    char *data = g_malloc0(size);
    for (size_t i = 0; i < element->size; i++)
        data[element->offset + i] = (char)~search->found[i];

    g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
    search->remark = phrase(search->context, ", with byte %" PRIu64 " of %s set,", element->offset,
                            object_phrase(search->context, element->memory));
    return trace_set_first_contents(search->trace, &(struct contents){element->memory, bytes});
}

static const struct call *find_change(const struct search *search, const GPtrArray *calls)
{
    /* The value is there after the call at `low`. The latest are tried first, in growing steps. */
    unsigned low = 0;
    unsigned high = calls->len;
    while (low < high) {
        unsigned tried = MIN(2 * low, low + (high - low) / 2);
        enum comparison comparison = compare_before(search, calls->pdata[tried]);
        if (comparison == VALUE_UNKNOWN)
            return NULL;

        if (comparison == VALUE_SAME)
            low = tried + 1;
        else
            high = tried;
    }
    return low < calls->len ? calls->pdata[low] : NULL;
}

static bool makes_without_contents(const struct call *call, uint32_t memory)
{
    return call->result.object == memory && call_value(call, MEANS_FROM)->kind == VALUE_NULL;
}

/* Where memory cannot start with another value, a transfer over the element has still set it. */
static const struct call *find_covering(const struct search *search, const GPtrArray *calls)
{
    const struct element *element = search->element;
    for (unsigned i = 0; i < calls->len; i++) {
        SCOPED(access_list) accesses = model_accesses(search->context->model, calls->pdata[i]);
        FOR_EACH (access, accesses) {
            if (access->whole == element->memory && access->writes && access->is_exact &&
                element->offset - access->offset < access->size)
                return calls->pdata[i];
        }
    }
    return NULL;
}

const struct call *find_writer(struct diagnosis_context *context, const struct element *element)
{
    g_autoptr(GPtrArray) calls = possible_writers(context, element->memory);
    AUTO(trace) trace = trace_copy(context->replayed);
    struct search search = {context, element,
                            bytes_of(element, contents_before(context, context->call)), trace, ""};
    const struct call *writer = search.found ? find_change(&search, calls) : NULL;
    if (!writer || calls->len == 1 || !makes_without_contents(writer, element->memory))
        return writer;

    enum comparison at_fault =
        start_with_other_value(&search) ? compare_before(&search, context->call) : VALUE_UNKNOWN;
    if (at_fault == VALUE_UNKNOWN)
        return has_form(context, element->memory, FORM_REGION) ? find_covering(&search, calls)
                                                               : NULL;
    return at_fault == VALUE_SAME ? find_change(&search, calls) : writer;
}

const char *writer_phrase(struct diagnosis_context *context, const struct element *element,
                          const struct call *writer)
{
    if (!writer || writer->restores || writer->is_added)
        return "";
    if (writer->id == CALL_hostWrite)
        return ", written by the host's own stores";

    if (makes_without_contents(writer, element->memory))
        return phrase(context, ", which nothing has set since %s", call_phrase(context, writer));

    bool is_mapping = call_has(writer, EFFECT_MAP);
    return phrase(context, ", written %s %s", is_mapping ? "through the mapping of" : "by",
                  command_phrase(context, writer));
}
