/* Smaller images. Each keeps the pixels nearest to its origin. */
#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/shrinking.h"
#include "minimizer/passes/pass.h"

enum {
    SIDE_STEP = 4
};

/* Rows past the recorded bytes are zeros, and stay left out. */
static GBytes *cropped(const struct value *upload, const uint64_t *old_sides, const uint64_t *sides,
                       uint64_t pixel)
{
    size_t size = value_byte_count(upload);
    const uint8_t *bytes = g_bytes_get_data(upload->bytes, NULL);
    GByteArray *kept = g_byte_array_new();
    for (uint64_t row = 0; row < sides[1] * sides[2]; row++) {
        uint64_t old_row = row / sides[1] * old_sides[1] + row % sides[1];
        uint64_t start = old_row * old_sides[0] * pixel;
        if (start >= size)
            break;
        g_byte_array_append(kept, bytes + start, MIN(sides[0] * pixel, size - start));
    }
    return g_byte_array_free_to_bytes(kept);
}

static struct trace *propose_sides(const struct subject *subject, const uint64_t *old_sides,
                                   const uint64_t *sides)
{
    if (memcmp(sides, old_sides, MAX_DIMENSIONS * sizeof *sides) == 0 ||
        !IS_NEW(subject, subject->call->began, sides[0], sides[1], sides[2]))
        return NULL;

    const struct api_shrinking *api = call_shrinking(subject->call);
    uint64_t pixel = api->pixel_size(subject->call);
    uint64_t size = sides[0] * sides[1] * sides[2] * pixel;

    struct call *maker = NULL;
    struct trace *candidate = copy_for_call(subject, &maker);
    api->set_image_sides(maker, sides);
    trace_object(candidate, maker->result.object)->size = size;

    const struct value *upload = call_upload(subject->call);
    if (upload->kind != VALUE_POINTER)
        return candidate;

    g_autoptr(GBytes) contents = upload->bytes ? cropped(upload, old_sides, sides, pixel) : NULL;
    call_edit_upload(maker)->size = size;
    call_set_upload(maker, contents);
    trace_fit_region(candidate, upload->object);
    return candidate;
}

static bool get_modest_sides(const struct call *maker, uint64_t *sides)
{
    enum {
        LONGEST_SIDE = 1 << 18 /* so that no product wraps round */
    };
    return call_shrinking(maker)->get_image_sides(maker, sides) &&
           MAX(sides[0], MAX(sides[1], sides[2])) <= LONGEST_SIDE;
}

struct trace *shrink_image(const struct subject *subject)
{
    /* A call that was rejected must go on being so for the same reason. */
    const struct call *fault = trace_call(subject->trace, subject->clues->call_number);
    uint64_t old_sides[MAX_DIMENSIONS];
    if (!get_modest_sides(subject->call, old_sides) || subject->call->status != 0 ||
        !trace_object(subject->trace, subject->call->result.object) || (fault && fault->status))
        return NULL;

    PROPOSE(propose_sides(subject, old_sides, (uint64_t[]){1, 1, 1}));
    for (int i = MAX_DIMENSIONS; i-- > 0;) {
        uint64_t sides[MAX_DIMENSIONS];
        memcpy(sides, old_sides, sizeof sides);
        for (sides[i] = 1; sides[i] < old_sides[i]; sides[i] *= SIDE_STEP)
            PROPOSE(propose_sides(subject, old_sides, sides));
    }
    return NULL;
}
