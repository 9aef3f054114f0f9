#include "api/cuda/capture/copies.h"

#include "api/cuda/capture/shared_memory.h"
#include "api/cuda/capture/streams.h"
#include "collector/recorder/journal/peek.h"

/* How a row comes about. */
struct copying {
    struct driver_call *call;
    uint64_t stream;
    bool blocks;
    bool is_done;
};

static int record(const struct copying *how, call_id id, const uint64_t *words)
{
    return how->is_done ? record_done(how->call, id, words, 0, 0)
                        : record_around(how->call, id, words);
}

/* `position` is that of the stream, or API_NONE. False for work that goes into a graph. */
static bool prepare(struct driver_call *call, int position, struct copying *how)
{
    uint64_t given = position == API_NONE ? 0 : call->words[position];
    if (stream_captures(call, given))
        return false;

    *how = (struct copying){call, stream_known(call, given), .blocks = position == API_NONE};
    return true;
}

static bool is_device_memory(uint64_t address)
{
    LOCK_SCOPE;
    const struct live_object *region = objects_find_svm(address);
    return region && region->references > 0 && !region->memory.host;
}

/* Without "Async", only a copy that ends in the host's memory is sure to wait for the device. */
static bool waits(const struct copying *how, uint64_t to)
{
    return how->blocks && !is_device_memory(to);
}

static int copy_bytes(const struct copying *how, uint64_t to, uint64_t from, uint64_t size)
{
    shared_memory_before_use(how->call, (uint64_t[]){to, from}, 2 * sizeof to, false);
    return record(how, CALL_cuMemcpy, ROW(how->stream, waits(how, to), to, from, size));
}

static int copy(struct driver_call *call, int from, int size, int stream)
{
    struct copying how;
    return prepare(call, stream, &how)
               ? copy_bytes(&how, call->words[0], call->words[from], call->words[size])
               : forward(call);
}

int hook_copy(struct driver_call *call)
{
    return copy(call, 1, 2, API_NONE);
}

int hook_copy_in_stream(struct driver_call *call)
{
    return copy(call, 1, 2, 3);
}

int hook_copy_peer(struct driver_call *call)
{
    return copy(call, 2, 4, API_NONE);
}

int hook_copy_peer_in_stream(struct driver_call *call)
{
    return copy(call, 2, 4, 5);
}

/* ---- Planes and boxes */

static uint64_t start_of(const struct cuda_box_side *side)
{
    uint64_t base = side->type == MEMORY_TYPE_HOST ? side->host : side->device;
    return base + (side->z * side->height + side->y) * side->pitch + side->x;
}

static uint64_t extent_of(const struct cuda_box_copy *box, const struct cuda_box_side *side)
{
    if (!box->width || !box->height || !box->depth)
        return 0;
    return ((box->depth - 1) * side->height + box->height - 1) * side->pitch + box->width;
}

static int copy_to_array(const struct copying *how, const struct cuda_box_copy *box,
                         const uint64_t *shape)
{
    const uint64_t origin[] = {box->to.x, box->to.y, box->to.z};
    uint64_t part = journal_hash(journal_hash(0, origin, sizeof origin), shape, 3 * sizeof *shape);
    uint64_t from = start_of(&box->from);
    bool is_on_device = is_device_memory(from);
    return record(how, CALL_cuMemcpyToArray,
                  ROW(box->to.array, part, origin, shape, extent_of(box, &box->from),
                      is_on_device ? 0 : from, is_on_device ? from : 0));
}

static int copy_from_array(const struct copying *how, const struct cuda_box_copy *box)
{
    if (box->to.type != MEMORY_TYPE_HOST)
        record_foreign(how->call, "a copy from an array");
    return how->is_done ? 0 : notice_fault(forward(how->call));
}

static int copy_box(const struct copying *how, const struct cuda_box_copy *box)
{
    const uint64_t shape[COPY_SHAPE_ITEMS] = {box->width,      box->height,    box->depth,
                                              box->to.pitch,   box->to.height, box->from.pitch,
                                              box->from.height};
    if (box->from.type == MEMORY_TYPE_ARRAY)
        return copy_from_array(how, box);
    if (box->to.type == MEMORY_TYPE_ARRAY)
        return copy_to_array(how, box, shape);

    uint64_t to = start_of(&box->to);
    uint64_t from = start_of(&box->from);
    if (box->height == 1 && box->depth == 1)
        return copy_bytes(how, to, from, box->width);

    shared_memory_before_use(how->call, (uint64_t[]){to, from}, 2 * sizeof to, false);
    return record(how, CALL_cuMemcpy3D,
                  ROW(how->stream, waits(how, to), to, from, extent_of(box, &box->to),
                      extent_of(box, &box->from), shape));
}

static int copy_plane(struct driver_call *call, int stream)
{
    struct copying how;
    struct cuda_plane_copy plane;
    if (!peek(&plane, (const void *)call->words[0], sizeof plane) || !prepare(call, stream, &how))
        return forward(call);

    struct cuda_box_copy box = cuda_box_of_plane(&plane);
    return copy_box(&how, &box);
}

static int copy_given_box(struct driver_call *call, int stream)
{
    struct copying how;
    struct cuda_box_copy box;
    if (!peek(&box, (const void *)call->words[0], sizeof box) || !prepare(call, stream, &how))
        return forward(call);
    return copy_box(&how, &box);
}

int hook_copy_plane(struct driver_call *call)
{
    return copy_plane(call, API_NONE);
}

int hook_copy_plane_in_stream(struct driver_call *call)
{
    return copy_plane(call, 1);
}

int hook_copy_box(struct driver_call *call)
{
    return copy_given_box(call, API_NONE);
}

int hook_copy_box_in_stream(struct driver_call *call)
{
    return copy_given_box(call, 1);
}

static int copy_row_to_array(struct driver_call *call, enum cuda_memory_type type)
{
    const uint64_t *words = call->words;
    struct cuda_box_copy box = {
        .from =
            {.type = type, .host = words[2], .device = words[2], .pitch = words[3], .height = 1},
        .to = {.x = words[1], .type = MEMORY_TYPE_ARRAY, .array = words[0]},
        words[3],
        1,
        1,
    };
    return copy_box(&(struct copying){.call = call}, &box);
}

int hook_copy_host_to_array(struct driver_call *call)
{
    return copy_row_to_array(call, MEMORY_TYPE_HOST);
}

int hook_copy_device_to_array(struct driver_call *call)
{
    return copy_row_to_array(call, MEMORY_TYPE_DEVICE);
}

void copies_record_box(struct driver_call *call, uint64_t stream, const struct cuda_box_copy *copy)
{
    copy_box(&(struct copying){call, stream, .is_done = true}, copy);
}

/* ---- Fills */

static int fill_memory(const struct copying *how, const struct cuda_fill *fill)
{
    uint64_t row = fill->width * fill->element_size;
    shared_memory_before_use(how->call, &fill->to, sizeof fill->to, false);
    if (fill->height <= 1)
        return record(
            how, CALL_cuMemset,
            ROW(how->stream, fill->to, row * fill->height, &fill->value, fill->element_size));

    return record(how, CALL_cuMemset2D,
                  ROW(how->stream, fill->to, (fill->height - 1) * fill->pitch + row, &fill->value,
                      fill->element_size, fill->pitch, row));
}

/* The name says it all: cuMemsetD2D16Async fills a plane with 16 bits, in a stream. */
int hook_fill(struct driver_call *call)
{
    const uint64_t *words = call->words;
    const char *form = call->entry->base + strlen("cuMemsetD");
    bool is_plane = form[0] == '2';
    char digit = form[is_plane ? strlen("2D") : 0];
    unsigned size = digit == '8' ? 1 : digit == '1' ? 2 : 4;

    struct cuda_fill fill =
        is_plane ? (struct cuda_fill){words[0], words[1], words[2], size, words[3], words[4]}
                 : (struct cuda_fill){words[0], 0, words[1], size, words[2], 1};
    int stream = !strchr(form, 'A') ? API_NONE : is_plane ? 5 : 3;
    struct copying how;
    return prepare(call, stream, &how) ? fill_memory(&how, &fill) : forward(call);
}

int hook_write_value(struct driver_call *call)
{
    struct copying how;
    size_t size = strstr(call->entry->base, "64") ? sizeof(uint64_t) : sizeof(uint32_t);
    return prepare(call, 0, &how)
               ? copy_bytes(&how, call->words[1], (uint64_t)&call->words[2], size)
               : forward(call);
}

void copies_record_fill(struct driver_call *call, uint64_t stream, const struct cuda_fill *fill)
{
    fill_memory(&(struct copying){call, stream, .is_done = true}, fill);
}
