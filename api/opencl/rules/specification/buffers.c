/* Conditions on making buffers and on transfers to and from them. */
#include "api/opencl/rules/specification/specification.h"
#include "api/opencl/table/calls.h"

enum {
    LARGEST_PATTERN = 128
};

static const char *check_is_buffer(struct diagnosis_context *context, uint32_t object)
{
    if (!has_form(context, object, FORM_IMAGE))
        return NULL;
    return phrase(context, "it is given %s where it needs a buffer",
                  object_phrase(context, object));
}

static const char *check_range(struct diagnosis_context *context, const struct call *call,
                               const char *buffer, const char *offset)
{
    uint32_t object = call_argument(call, buffer)->object;
    REQUIRE(check_is_buffer(context, object));

    uint64_t size = number_of(call, "size");
    uint64_t end = multiply_add(1, number_of(call, offset), size);
    if (!has_form(context, object, FORM_BUFFER) || end <= memory_size(context, object))
        return NULL;

    return phrase(context, "%s %" PRIu64 " plus size %" PRIu64 " is %" PRIu64 "; %s has only %s",
                  offset, number_of(call, offset), size, end, object_phrase(context, object),
                  size_phrase(context, memory_size(context, object)));
}

/* Versions of the specification differ on a size of 0, so that counts only where it was refused. */
static const char *check_not_empty(const struct call *call)
{
    bool is_refused = call->status == CL_INVALID_VALUE && number_of(call, "size") == 0;
    return is_refused ? "size is 0; it must be at least 1" : NULL;
}

static const char *check_fill(struct diagnosis_context *context, const struct call *call)
{
    uint64_t pattern = number_of(call, "pattern_size");
    if (pattern == 0 || pattern > LARGEST_PATTERN || (pattern & (pattern - 1)) != 0)
        return phrase(context, "pattern_size is %" PRIu64 "; it must be a power of two up to %d",
                      pattern, LARGEST_PATTERN);
    if (call_argument(call, "pattern")->kind == VALUE_NULL)
        return "pattern is null";

    const char *odd = number_of(call, "offset") % pattern ? "offset" : "size";
    if (number_of(call, odd) % pattern)
        return phrase(context, "%s is %" PRIu64 "; it must be a multiple of pattern_size %" PRIu64,
                      odd, number_of(call, odd), pattern);
    return check_range(context, call, "buffer", "offset");
}

static const char *check_copy(struct diagnosis_context *context, const struct call *call)
{
    REQUIRE(check_range(context, call, "from", "from_offset"));
    REQUIRE(check_range(context, call, "to", "to_offset"));
    REQUIRE(check_not_empty(call));

    const struct object_facts *read =
        model_object(context->model, call_value(call, MEANS_FROM)->object);
    const struct object_facts *written =
        model_object(context->model, call_value(call, MEANS_TO)->object);
    uint64_t from = read->offset + number_of(call, "from_offset");
    uint64_t to = written->offset + number_of(call, "to_offset");
    uint64_t size = number_of(call, "size");
    uint32_t source = read->whole;
    if (!source || source != written->whole || MAX(from, to) - MIN(from, to) >= size)
        return NULL;

    return phrase(context,
                  "the %s from offset %" PRIu64 " overlap those at offset %" PRIu64
                  " of the same %s",
                  size_phrase(context, size), from, to, object_phrase(context, source));
}

/* One side of a rectangular transfer, whose parameters start with `prefix`. */
static const char *check_rectangle(struct diagnosis_context *context, const struct call *call,
                                   const char *prefix, uint32_t buffer)
{
    REQUIRE(check_is_buffer(context, buffer));
    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        if (item_of(call, "region", i) == 0)
            return phrase(context, "region[%zu] is 0; it must be at least 1", i);
    }

    g_autofree char *origin = g_strconcat(prefix, "origin", NULL);
    g_autofree char *row_name = g_strconcat(prefix, "row_pitch", NULL);
    g_autofree char *slice_name = g_strconcat(prefix, "slice_pitch", NULL);

    uint64_t width = item_of(call, "region", 0);
    uint64_t row = number_of(call, row_name) ?: width;
    if (row < width)
        return phrase(context, "%s is %" PRIu64 "; it must be at least region[0], %" PRIu64,
                      row_name, row, width);

    uint64_t least_slice = multiply_add(item_of(call, "region", 1), row, 0);
    uint64_t slice = number_of(call, slice_name) ?: least_slice;
    if (slice < least_slice || (slice % row != 0 && call->status == CL_INVALID_VALUE))
        return phrase(context,
                      "%s is %" PRIu64 "; it must be a multiple of the row pitch, %" PRIu64
                      ", and at least %" PRIu64,
                      slice_name, slice, row, least_slice);

    uint64_t end = multiply_add(1, item_of(call, origin, 0), width);
    end = multiply_add(item_of(call, origin, 1) + item_of(call, "region", 1) - 1, row, end);
    end = multiply_add(item_of(call, origin, 2) + item_of(call, "region", 2) - 1, slice, end);
    if (!has_form(context, buffer, FORM_BUFFER) || end <= memory_size(context, buffer))
        return NULL;

    return phrase(context, "%s and region end at byte %" PRIu64 "; %s has only %s", origin, end,
                  object_phrase(context, buffer),
                  size_phrase(context, memory_size(context, buffer)));
}

static const char *check_new_buffer(struct diagnosis_context *context, const struct call *call)
{
    uint64_t size = number_of(call, "size");
    uint64_t limit = context->report->device.max_allocation_size;
    if (size == 0)
        return "size is 0; a buffer needs at least 1 byte";
    if (limit == 0 || size <= limit || call_succeeded(call))
        return NULL;

    return phrase(context, "size is %s; CL_DEVICE_MAX_MEM_ALLOC_SIZE is %s",
                  size_phrase(context, size), size_phrase(context, limit));
}

static const char *check_sub_buffer(struct diagnosis_context *context, const struct call *call)
{
    uint32_t parent = call_argument(call, "buffer")->object;
    uint64_t origin = item_of(call, "region", 0);
    uint64_t size = item_of(call, "region", 1);

    REQUIRE(check_is_buffer(context, parent));
    if (model_object(context->model, parent)->whole != parent)
        return phrase(context, "%s is a sub-buffer itself", object_phrase(context, parent));
    if (size == 0)
        return "the region's size is 0";
    if (has_form(context, parent, FORM_BUFFER) &&
        multiply_add(1, origin, size) > memory_size(context, parent))
        return phrase(context, "origin %" PRIu64 " plus size %" PRIu64 " passes the %s of %s",
                      origin, size, size_phrase(context, memory_size(context, parent)),
                      object_phrase(context, parent));
    if (call->status == CL_MISALIGNED_SUB_BUFFER_OFFSET)
        return phrase(context,
                      "origin is %" PRIu64 "; it must be aligned to CL_DEVICE_MEM_BASE_ADDR_ALIGN",
                      origin);
    return NULL;
}

const char *broken_buffer_condition(struct diagnosis_context *context, const struct call *call)
{
    switch (call->id) {
    case CALL_clCreateBuffer:
    case CALL_clCreateBufferWithProperties:
        return check_new_buffer(context, call);
    case CALL_clCreateSubBuffer:
        return check_sub_buffer(context, call);
    case CALL_clEnqueueReadBuffer:
    case CALL_clEnqueueWriteBuffer:
    case CALL_clEnqueueMapBuffer:
        REQUIRE(check_not_empty(call));
        return check_range(context, call, "buffer", "offset");
    case CALL_clEnqueueFillBuffer:
        return check_fill(context, call);
    case CALL_clEnqueueCopyBuffer:
        return check_copy(context, call);
    case CALL_clEnqueueReadBufferRect:
    case CALL_clEnqueueWriteBufferRect:
        REQUIRE(check_rectangle(context, call, "", call_argument(call, "buffer")->object));
        return check_rectangle(context, call, "host_", 0);
    case CALL_clEnqueueCopyBufferRect:
        REQUIRE(check_rectangle(context, call, "from_", call_argument(call, "from")->object));
        return check_rectangle(context, call, "to_", call_argument(call, "to")->object);
    default:
        return NULL;
    }
}
