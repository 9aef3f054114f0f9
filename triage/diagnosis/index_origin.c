#include "triage/diagnosis/index_origin.h"

#include <inttypes.h>

#include "core/api_types.h"
#include "triage/diagnosis/data_flow.h"
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/parameters.h"
#include "triage/diagnosis/phrases.h"
#include "triage/diagnosis/runs/narrow.h"
#include "triage/diagnosis/runs/probe.h"

enum {
    MOST_LAUNCHES = 200, /* that are looked into for a buffer's last writer */
    MOST_SOURCES = 3,
};

/* ---- The last writer */

static bool launch_writes(const struct inquiry *inquiry, const struct call *call, uint32_t buffer)
{
    SCOPED(launch) launch = {0};
    if (!launch_describe(inquiry->trace, call, &launch))
        return false;

    FOR_EACH (argument, launch.arguments) {
        if (whole_buffer(inquiry, launch_argument_object(argument), NULL) != buffer ||
            parameter_is(argument, "(const\\b(?=.*\\*)|constant)"))
            continue;

        SCOPED(outline) outline = outline_of(inquiry->trace, launch.program);
        if (may_store_through(&outline, launch.name, argument->name))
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
    case CALL_clEnqueueMapBuffer:
        return call_argument(call, "flags")->number == CL_MAP_READ
                   ? 0
                   : call_argument(call, "buffer")->object;
    case CALL_clEnqueueSVMMemFill:
    case CALL_hostWrite:
        return call_argument(call, "pointer")->object;
    default:
        return call_argument(call, "to")->object;
    }
}

static const char *writer_phrase(struct inquiry *inquiry, uint32_t object)
{
    uint32_t buffer = whole_buffer(inquiry, object, NULL);
    int launches = 0;

    for (size_t i = trace_call_index(inquiry->trace, inquiry->call->began); i-- > 0;) {
        const struct call *call = inquiry->trace->calls.items[i];
        bool is_launch = call_is(call, TRAIT_LAUNCH);
        if (call->status != 0)
            continue;
        if (is_launch && ++launches > MOST_LAUNCHES)
            return "last written long before";

        bool makes = call->result.object == buffer;
        bool fills = makes && call_argument(call, "host_ptr")->kind != VALUE_NULL;
        bool writes = whole_buffer(inquiry, written_by(call), NULL) == buffer;
        if (call->restores && (makes || writes))
            break;
        if (is_launch && launch_writes(inquiry, call, buffer))
            return phrase(inquiry, "last written by %s", command_phrase(inquiry, call));
        if (writes && call->id == CALL_hostWrite)
            return "last written by the host's own stores";
        if (fills || writes)
            return phrase(inquiry, "last written by %s", call_phrase(inquiry, call));
        if (makes)
            return phrase(inquiry, "which nothing has written since %s",
                          call_phrase(inquiry, call));
    }
    return "last written before the trace begins";
}

/* ---- The index's value in a buffer */

static bool holds_index(const char *data, size_t width, int64_t index)
{
    int64_t wide = 0;
    int32_t narrow = 0;
    if (width == sizeof wide) {
        memcpy(&wide, data, sizeof wide);
        return wide == index;
    }

    memcpy(&narrow, data, sizeof narrow);
    return narrow == index || (uint32_t)narrow == index;
}

/* The offset of an integer of that width and value: `likeliest` if it is one, else the first. */
static bool find_index(GBytes *bytes, size_t width, int64_t index, size_t likeliest, size_t *offset)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);

    *offset = likeliest;
    if (size >= width && likeliest <= size - width && holds_index(data + likeliest, width, index))
        return true;

    for (*offset = 0; *offset + width <= size; *offset += width) {
        if (holds_index(data + *offset, width, index))
            return true;
    }
    return false;
}

/* "element 6 of `cells`", or NULL where the argument's buffer does not hold the index. */
static const char *place_of_index(struct inquiry *inquiry, const struct bad_access *access,
                                  const struct launch_argument *argument, int64_t index)
{
    const struct play_result *before = contents_before_launch(inquiry);
    GBytes *bytes = NULL;
    for (size_t i = 0; before && i < before->contents.count; i++) {
        if (before->contents.items[i].object == launch_argument_object(argument))
            bytes = before->contents.items[i].bytes;
    }
    if (!bytes)
        return NULL;

    uint64_t element = pointee_layout(inquiry, argument).size ?: 1;
    size_t offset = 0;
    for (size_t width = sizeof(int32_t); width <= sizeof(int64_t); width *= 2) {
        if (!find_index(bytes, width, index, access->work_item[0] * element, &offset))
            continue;
        if (element == 1)
            return phrase(inquiry, "byte %zu of `%s`", offset, argument->name);
        return phrase(inquiry, "element %" PRIu64 " of `%s`", offset / element, argument->name);
    }
    return NULL;
}

/* ---- Together */

static const char *sources_phrase(struct inquiry *inquiry, const GPtrArray *sources)
{
    SCOPED(string_list) names = {0};
    const char *writer = NULL;

    for (unsigned i = 0; i < MIN(sources->len, MOST_SOURCES); i++) {
        const struct launch_argument *source = sources->pdata[i];
        writer = writer_phrase(inquiry, launch_argument_object(source));
        string_list_add(&names, "%s", source->name);
        if (sources->len > 1)
            add_evidence(inquiry, "The index depends on `%s`, %s.", source->name, writer);
    }

    const char *origin =
        phrase(inquiry, "the index is computed from %s", names_phrase(inquiry, &names));
    return sources->len == 1 ? phrase(inquiry, "%s, %s", origin, writer) : origin;
}

const char *index_origin_phrase(struct inquiry *inquiry, const struct bad_access *access,
                                const struct launch_argument *target, const int64_t *index)
{
    const struct launch *launch = &inquiry->launch;
    g_autoptr(GHashTable) names = names_flowing_into(&inquiry->outline, launch->name, access->line,
                                                     target ? target->name : NULL);

    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    FOR_EACH (argument, launch->arguments) {
        if (!argument->name || !g_hash_table_contains(names, argument->name) ||
            !memory_size(inquiry, launch_argument_object(argument)))
            continue;

        const char *place = index ? place_of_index(inquiry, access, argument, *index) : NULL;
        if (place)
            return phrase(inquiry, "the index was read from %s, %s", place,
                          writer_phrase(inquiry, launch_argument_object(argument)));
        if (argument != target)
            g_ptr_array_add(sources, argument);
    }

    if (sources->len > 0)
        return sources_phrase(inquiry, sources);
    if (g_hash_table_contains(names, "get_global_id"))
        return phrase(inquiry, "the index follows from the work-item's id, in a range of %s",
                      keep(inquiry, launch_range_text(launch)));
    return NULL;
}
