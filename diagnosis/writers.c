#include "diagnosis/writers.h"

#include <inttypes.h>

#include "api/opencl/table/types.h"
#include "diagnosis/objects.h"
#include "diagnosis/parameters.h"
#include "diagnosis/phrases.h"
#include "diagnosis/runs/narrow.h"
#include "diagnosis/runs/probe.h"

enum {
    MOST_LAUNCHES = 200 /* that are looked into */
};

static bool launch_may_write(const struct diagnosis_context *context, const struct call *call,
                             uint32_t buffer)
{
    SCOPED(launch) launch = {0};
    if (!launch_describe(context->trace, call, &launch))
        return false;

    FOR_EACH (argument, launch.arguments) {
        if (whole_buffer(context, launch_argument_object(argument), NULL) == buffer &&
            !parameter_is(argument, "(const\\b(?=.*\\*)|constant|read_only)"))
            return true;
    }
    return false;
}

/* The memory that a call other than a launch writes, or 0. */
static uint32_t written_by(const struct call *call)
{
    switch (call->id) {
    case CALL_clEnqueueWriteBuffer:
    case CALL_clEnqueueWriteBufferRect:
    case CALL_clEnqueueFillBuffer:
        return call_argument(call, "buffer")->object;
    case CALL_clEnqueueWriteImage:
    case CALL_clEnqueueFillImage:
        return call_argument(call, "image")->object;
    case CALL_clEnqueueMapBuffer:
    case CALL_clEnqueueMapImage:
        return call_argument(call, "flags")->number == CL_MAP_READ
                   ? 0
                   : call_argument(call, "buffer")->object ?: call_argument(call, "image")->object;
    case CALL_clEnqueueSVMMemFill:
    case CALL_hostWrite:
        return call_argument(call, "pointer")->object;
    default:
        return call_argument(call, "to")->object;
    }
}

/* The calls that may have written the buffer, the latest first, and its maker if they reach it. */
static GPtrArray *possible_writers(const struct diagnosis_context *context, uint32_t buffer)
{
    GPtrArray *calls = g_ptr_array_new();
    int launches = 0;

    for (size_t i = trace_call_index(context->trace, context->call->began); i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        bool is_launch = call_has(call, EFFECT_LAUNCH);
        if (is_launch && ++launches > MOST_LAUNCHES)
            break;

        bool writes = is_launch ? launch_may_write(context, call, buffer)
                                : whole_buffer(context, written_by(call), NULL) == buffer;
        if (call->status == 0 && (writes || call->result.object == buffer))
            g_ptr_array_add(calls, (void *)call);
        if (call->result.object == buffer)
            break;
    }
    return calls;
}

enum comparison {
    VALUE_UNKNOWN,
    VALUE_SAME,
    VALUE_OTHER,
};

static const char *element_before(struct diagnosis_context *context, const struct element *element,
                                  const struct call *call)
{
    GBytes *contents = replay_contents(contents_before(context, call), element->memory);
    return contents ? g_bytes_get_region(contents, 1, element->offset, element->size) : NULL;
}

static enum comparison compare_before(struct diagnosis_context *context,
                                      const struct element *element, const struct call *call)
{
    if (call->result.object == element->memory)
        return VALUE_OTHER;

    const char *found = element_before(context, element, context->call);
    const char *earlier = element_before(context, element, call);
    if (!found || !earlier)
        return VALUE_UNKNOWN;
    return memcmp(found, earlier, element->size) == 0 ? VALUE_SAME : VALUE_OTHER;
}

const struct call *find_writer(struct diagnosis_context *context, const struct element *element)
{
    g_autoptr(GPtrArray) calls = possible_writers(context, element->memory);

    /* The value is there after the call at `low`. The latest are tried first, in growing steps. */
    unsigned low = 0;
    unsigned high = calls->len;
    while (low < high) {
        unsigned tried = MIN(2 * low, low + (high - low) / 2);
        enum comparison comparison = compare_before(context, element, calls->pdata[tried]);
        if (comparison == VALUE_UNKNOWN)
            return NULL;

        if (comparison == VALUE_SAME)
            low = tried + 1;
        else
            high = tried;
    }
    return low < calls->len ? calls->pdata[low] : NULL;
}

const char *writer_phrase(struct diagnosis_context *context, const struct element *element)
{
    const struct call *writer = find_writer(context, element);
    if (!writer || writer->restores || writer->is_added)
        return "";
    if (writer->id == CALL_hostWrite)
        return ", written by the host's own stores";

    bool is_maker = writer->result.object == element->memory;
    if (is_maker && call_argument(writer, "host_ptr")->kind == VALUE_NULL)
        return phrase(context, ", which has not changed since %s", call_phrase(context, writer));

    bool is_mapping = !is_maker && writer->result.object;
    return phrase(context, ", written %s %s", is_mapping ? "through the mapping of" : "by",
                  command_phrase(context, writer));
}

const char *element_phrase(struct diagnosis_context *context, const struct element *element)
{
    const struct launch_argument *argument = element->argument;
    uint32_t object = launch_argument_object(argument);
    const char *name = argument_name_phrase(context, argument);
    if (is_image(context, object))
        return phrase(context, "a pixel of %s", name);

    uint64_t start = 0;
    whole_buffer(context, object, &start);
    uint64_t size = pointee_layout(context, argument).size;
    return phrase(context, "%s %" PRIu64 " of %s", size ? "element" : "byte",
                  (element->offset - start) / MAX(size, 1), name);
}
