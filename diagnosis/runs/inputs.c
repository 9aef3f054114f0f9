#include "diagnosis/runs/inputs.h"

#include "diagnosis/runs/narrow.h"

enum {
    MOST_MATCHES = 4,      /* of the index's value in one buffer that are tried one by one */
    ORDINARY_BYTE = 0x3f,  /* four of them are a float near 0.75 */
    FLOAT_NUDGE = 1 << 20, /* in a float's bits: an eighth of it, or less */
};

/* `bytes` with `amount` added to the integer of `size` bytes, at most 8, at `offset`. */
static GBytes *with_sum(GBytes *bytes, size_t offset, size_t size, int64_t amount)
{
    size_t whole = 0;
    const void *data = g_bytes_get_data(bytes, &whole);
    char *copy = g_memdup2(data, whole);

    uint64_t number = 0;
    memcpy(&number, copy + offset, size);
    number += (uint64_t)amount;
    memcpy(copy + offset, &number, size);
    return g_bytes_new_take(copy, whole);
}

/* Steps of one in an integer; and where it may be a float or a double, one in its upper bits. */
static bool nudge_moves(const struct sample *sample, struct change change, size_t offset,
                        size_t size, bool may_be_float)
{
    static const int64_t amounts[] = {1, -1, FLOAT_NUDGE};
    GBytes *original = change.bytes;
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++) {
        bool is_small = amounts[i] != FLOAT_NUDGE;
        if (!is_small && (!may_be_float || size < sizeof(float)))
            break;

        size_t skipped = is_small ? 0 : size - sizeof(float);
        g_autoptr(GBytes) nudged = with_sum(original, offset + skipped, size - skipped, amounts[i]);
        change.bytes = nudged;
        if (sample_moves(sample, &change))
            return true;
    }
    return false;
}

/* ---- Numbers */

bool scalar_moves_value(const struct sample *sample, const struct launch_argument *argument)
{
    const struct value *value = argument->value;
    size_t size = value_byte_count(value);
    struct number_type type;
    bool is_typed = type_number(bound_type(sample->context, argument), &type);
    if (value->kind != VALUE_BYTES || bound_object(sample->context, argument) || size == 0 ||
        bound_type(sample->context, argument)->is_pointer || (!is_typed && size > sizeof(uint64_t)))
        return false;

    size_t part = is_typed ? type.size : size;
    for (size_t offset = 0; offset + part <= size; offset += part) {
        if (nudge_moves(sample, (struct change){.scalar = argument, .bytes = value->bytes}, offset,
                        part, !is_typed || type.is_float))
            return true;
    }
    return false;
}

bool scalar_decides(const struct sample *sample, const struct launch_argument *argument)
{
    size_t size = value_byte_count(argument->value);
    g_autoptr(GBytes) zeros = g_bytes_new_take(g_malloc0(size), size);
    return sample_recovers(sample, &(struct change){.scalar = argument, .bytes = zeros});
}

bool work_item_moves_value(const struct sample *sample)
{
    for (int i = 0; i < 2 * sample->context->launch.dimensions; i++) {
        struct change change = {0};
        change.steps[i / 2] = i % 2 ? -1 : 1;
        if (sample_moves(sample, &change))
            return true;
    }
    return false;
}

/* ---- Buffers */

/* The part of a whole buffer's contents that an argument stands for. */
struct window {
    struct element found;
    GBytes *contents;
    const char *data;
    size_t start;
    size_t end;
};

/* Several arguments may point into one pool, and then each has the bytes up to the next. */
static uint64_t own_size(const struct diagnosis_context *context,
                         const struct launch_argument *argument)
{
    uint64_t size = bound_size(context, argument);
    FOR_EACH (other, context->launch.arguments) {
        if (other->value->kind == VALUE_POINTER &&
            other->value->object == argument->value->object &&
            other->value->number > argument->value->number)
            size = MIN(size, other->value->number - argument->value->number);
    }
    return size;
}

static bool open_window(const struct sample *sample, const struct launch_argument *argument,
                        struct window *window)
{
    uint32_t object = bound_object(sample->context, argument);
    uint32_t memory = model_object(sample->context->model, object)->whole;
    uint64_t start = bound_offset(sample->context, argument);
    GBytes *contents = replay_contents(sample->before, memory);
    if (!contents || start >= g_bytes_get_size(contents))
        return false;

    size_t room = g_bytes_get_size(contents) - start;
    size_t size = MIN(own_size(sample->context, argument) ?: room, room);
    *window = (struct window){
        {argument, .memory = memory},
        contents,
        g_bytes_get_data(contents, NULL),
        start,
        start + size,
    };
    return true;
}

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

static bool is_the_index(const struct sample *sample, const struct window *window, size_t offset,
                         size_t width, int64_t step)
{
    for (int amount = -1; amount <= 1; amount += 2) {
        g_autoptr(GBytes) bytes = with_sum(window->contents, offset, width, amount);
        struct observation changed =
            sample_replay(sample, &(struct change){.memory = window->found.memory, .bytes = bytes});
        if (changed.is_bad && (uint64_t)changed.value - (uint64_t)sample->unchanged.value ==
                                  (uint64_t)(amount * step))
            return true;
    }
    return false;
}

/* From the work-item's own element on, as that is the likeliest. */
static bool find_match(const struct sample *sample, struct window *window, size_t width,
                       int64_t index, int64_t step)
{
    size_t count = (window->end - window->start) / width;
    int matches = 0;
    for (size_t i = 0; i < count && matches < MOST_MATCHES; i++) {
        size_t offset = window->start + (sample->work_item[0] % count + i) % count * width;
        if (!holds_index(window->data + offset, width, index))
            continue;

        matches++;
        window->found.offset = offset;
        window->found.size = width;
        window->found.moves = is_the_index(sample, window, offset, width, step);
        if (window->found.moves)
            return true;
    }
    return false;
}

struct element find_index_element(const struct sample *sample, int64_t index, int64_t step)
{
    FOR_EACH (argument, sample->context->launch.arguments) {
        struct window window;
        if (open_window(sample, argument, &window) &&
            (find_match(sample, &window, sizeof(int32_t), index, step) ||
             find_match(sample, &window, sizeof(int64_t), index, step)))
            return window.found;
    }
    return (struct element){0};
}

/* What is written over a buffer: `size` bytes, again and again. */
struct filling {
    uint64_t bits;
    size_t size;
    bool must_cure; /* it is not enough that the access moves */
};

/* These may lead to a fault of their own, so only zeros count for a moved value. */
static struct filling ordinary_filling(const struct number_type *type)
{
    static const uint64_t float_ones[] = {[2] = 0x3c00, [4] = 0x3f800000, [8] = 0x3ff0000000000000};
    if (!type)
        return (struct filling){0x01010101U * ORDINARY_BYTE, sizeof(float), true};
    return (struct filling){type->is_float ? float_ones[type->size] : 1, type->size, true};
}

static bool filling_tells(const struct sample *sample, const struct window *window,
                          struct filling filling, size_t first, size_t count)
{
    size_t whole = g_bytes_get_size(window->contents);
    char *copy = g_memdup2(window->data, whole);
    for (size_t i = first; i < first + count; i++)
        memcpy(copy + window->start + i * filling.size, &filling.bits, filling.size);

    g_autoptr(GBytes) bytes = g_bytes_new_take(copy, whole);
    if (g_bytes_equal(bytes, window->contents))
        return false;

    struct observation changed =
        sample_replay(sample, &(struct change){.memory = window->found.memory, .bytes = bytes});
    return changed.is_valid &&
           (!changed.is_bad || (!filling.must_cure && changed.value != sample->unchanged.value));
}

/* The sample's work-item's place among all `items` of the launch. */
static uint64_t linear_id(const struct sample *sample, uint64_t *items)
{
    const struct launch *launch = &sample->context->launch;
    uint64_t id = 0;
    *items = 1;
    for (int i = 0; i < MIN(launch->dimensions, MAX_DIMENSIONS); i++) {
        id += (sample->work_item[i] - launch->offset[i]) * *items;
        *items *= launch->global[i];
    }
    return id;
}

/* Halves the window down to one place at which the filling alone tells. */
static bool find_place(const struct sample *sample, struct window *window, struct filling filling)
{
    size_t first = 0;
    size_t count = (window->end - window->start) / filling.size;
    if (!filling_tells(sample, window, filling, first, count))
        return false;

    /* Mostly each work-item has a share of the buffer, in the order of their ids. */
    uint64_t items = 0;
    uint64_t own = linear_id(sample, &items);
    size_t share = own < items && count % items == 0 ? count / items : count;
    if (share < count && filling_tells(sample, window, filling, own * share, share)) {
        first = own * share;
        count = share;
    }

    while (count > 1) {
        size_t half = count / 2;
        bool is_in_first = filling_tells(sample, window, filling, first, half);
        first += is_in_first ? 0 : half;
        count = is_in_first ? half : count - half;
    }

    window->found.offset = window->start + first * filling.size;
    window->found.size = filling.size;
    return filling_tells(sample, window, filling, first, 1);
}

static bool found_moves(const struct sample *sample, const struct window *window, bool may_be_float)
{
    struct change change = {.memory = window->found.memory, .bytes = window->contents};
    return nudge_moves(sample, change, window->found.offset, window->found.size, may_be_float);
}

/* Of several numbers that go into an index, the one to name is that without which it is sound. */
static void prefer_cure(const struct sample *sample, struct window *window, bool may_be_float)
{
    struct filling zeros = {0, window->found.size, true};
    struct window other = *window;
    if (!filling_tells(sample, window, zeros, (window->found.offset - window->start) / zeros.size,
                       1) &&
        find_place(sample, &other, zeros) && found_moves(sample, &other, may_be_float))
        *window = other;
}

struct element find_deciding_element(const struct sample *sample,
                                     const struct launch_argument *argument)
{
    struct window window;
    if (!open_window(sample, argument, &window))
        return (struct element){0};

    struct number_type type;
    bool is_typed = type_number(bound_type(sample->context, argument), &type);
    struct filling ordinary = ordinary_filling(is_typed ? &type : NULL);
    if (!find_place(sample, &window, (struct filling){0, ordinary.size, false}) &&
        !find_place(sample, &window, ordinary))
        return (struct element){0};

    window.found.moves = found_moves(sample, &window, !is_typed || type.is_float);
    if (window.found.moves)
        prefer_cure(sample, &window, !is_typed || type.is_float);

    /* Zeros may only have skipped the statement, and the cause be a zero, as under a logarithm. */
    struct window other = window;
    if (!window.found.moves && is_typed && type.is_float && find_place(sample, &other, ordinary) &&
        number_value(&type, other.data + other.found.offset) == 0)
        return other.found;
    return window.found;
}
