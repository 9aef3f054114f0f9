#include "triage/diagnosis/writers.h"

#include <inttypes.h>

#include "core/api_types.h"
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/parameters.h"
#include "triage/diagnosis/phrases.h"
#include "triage/diagnosis/runs/narrow.h"
#include "triage/diagnosis/runs/probe.h"

enum {
    MOST_LAUNCHES = 200 /* that are looked into */
};

static bool launch_may_write(const struct inquiry *inquiry, const struct call *call,
                             uint32_t buffer)
{
    SCOPED(launch) launch = {0};
    if (!launch_describe(inquiry->trace, call, &launch))
        return false;

    FOR_EACH (argument, launch.arguments) {
        if (whole_buffer(inquiry, launch_argument_object(argument), NULL) == buffer &&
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
static GPtrArray *possible_writers(const struct inquiry *inquiry, uint32_t buffer)
{
    GPtrArray *calls = g_ptr_array_new();
    int launches = 0;

    for (size_t i = trace_call_index(inquiry->trace, inquiry->call->began); i-- > 0;) {
        const struct call *call = inquiry->trace->calls.items[i];
        bool is_launch = call_is(call, TRAIT_LAUNCH);
        if (is_launch && ++launches > MOST_LAUNCHES)
            break;

        bool writes = is_launch ? launch_may_write(inquiry, call, buffer)
                                : whole_buffer(inquiry, written_by(call), NULL) == buffer;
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

static const char *element_before(struct inquiry *inquiry, const struct element *element,
                                  const struct call *call)
{
    GBytes *contents = play_contents(contents_before(inquiry, call), element->memory);
    return contents ? g_bytes_get_region(contents, 1, element->offset, element->size) : NULL;
}

static enum comparison compare_before(struct inquiry *inquiry, const struct element *element,
                                      const struct call *call)
{
    if (call->result.object == element->memory)
        return VALUE_OTHER;

    const char *found = element_before(inquiry, element, inquiry->call);
    const char *earlier = element_before(inquiry, element, call);
    if (!found || !earlier)
        return VALUE_UNKNOWN;
    return memcmp(found, earlier, element->size) == 0 ? VALUE_SAME : VALUE_OTHER;
}

const struct call *find_writer(struct inquiry *inquiry, const struct element *element)
{
    g_autoptr(GPtrArray) calls = possible_writers(inquiry, element->memory);

    /* The value is there after the call at `low`. The latest are tried first, in growing steps. */
    unsigned low = 0;
    unsigned high = calls->len;
    while (low < high) {
        unsigned tried = MIN(2 * low, low + (high - low) / 2);
        enum comparison comparison = compare_before(inquiry, element, calls->pdata[tried]);
        if (comparison == VALUE_UNKNOWN)
            return NULL;

        if (comparison == VALUE_SAME)
            low = tried + 1;
        else
            high = tried;
    }
    return low < calls->len ? calls->pdata[low] : NULL;
}

const char *writer_phrase(struct inquiry *inquiry, const struct element *element)
{
    const struct call *writer = find_writer(inquiry, element);
    if (!writer || writer->restores || writer->is_added)
        return "";
    if (writer->id == CALL_hostWrite)
        return ", written by the host's own stores";

    bool is_maker = writer->result.object == element->memory;
    if (is_maker && call_argument(writer, "host_ptr")->kind == VALUE_NULL)
        return phrase(inquiry, ", which has not changed since %s", call_phrase(inquiry, writer));

    bool is_mapping = !is_maker && writer->result.object;
    return phrase(inquiry, ", written %s %s", is_mapping ? "through the mapping of" : "by",
                  command_phrase(inquiry, writer));
}

const char *element_phrase(struct inquiry *inquiry, const struct element *element)
{
    const struct launch_argument *argument = element->argument;
    uint32_t object = launch_argument_object(argument);
    const char *name = argument_name_phrase(inquiry, argument);
    if (is_image(inquiry, object))
        return phrase(inquiry, "a pixel of %s", name);

    uint64_t start = 0;
    whole_buffer(inquiry, object, &start);
    uint64_t size = pointee_layout(inquiry, argument).size;
    return phrase(inquiry, "%s %" PRIu64 " of %s", size ? "element" : "byte",
                  (element->offset - start) / MAX(size, 1), name);
}
