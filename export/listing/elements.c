#include "export/listing/elements.h"

#include <inttypes.h>
#include <math.h>

#define EVERYDAY_SIZE 1e12

enum {
    SHORTEST_RUN = 4,
    LARGEST_COUNTER = 1 << 24, /* a float holds every whole number up to here */
};

struct number_type unsigned_type(size_t size)
{
    const char *name = size == 8 ? "ulong" : size == 4 ? "uint" : size == 2 ? "ushort" : "uchar";
    return (struct number_type){.name = name, .size = size, .width = 1};
}

struct elements elements_of(struct number_type type, GBytes *bytes)
{
    size_t size = 0;
    const unsigned char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return (struct elements){type, data, size / type.size};
}

static const void *element_at(const struct elements *elements, size_t index)
{
    return elements->data + index * elements->type.size;
}

#define READ_AS(type, address)                                                                     \
    ({                                                                                             \
        type read;                                                                                 \
        memcpy(&read, address, sizeof read);                                                       \
        read;                                                                                      \
    })

uint64_t element_bits(const struct elements *elements, size_t index)
{
    const void *element = element_at(elements, index);
    switch (elements->type.size) {
    case 1:
        return READ_AS(uint8_t, element);
    case 2:
        return READ_AS(uint16_t, element);
    case 4:
        return READ_AS(uint32_t, element);
    default:
        return READ_AS(uint64_t, element);
    }
}

static double element_value(const struct elements *elements, size_t index)
{
    const void *element = element_at(elements, index);
    if (elements->type.is_float)
        return elements->type.size == 4 ? READ_AS(float, element) : READ_AS(double, element);

    uint64_t bits = element_bits(elements, index);
    int spare = 64 - 8 * (int)elements->type.size;
    return elements->type.is_signed ? (double)((int64_t)(bits << spare) >> spare) : (double)bits;
}

/* Whether it is no NaN, or the one that a literal gives, with either sign. */
static bool has_literal(const struct elements *elements, size_t index)
{
    const float single = NAN;
    const double wide = NAN;
    struct elements plain = {elements->type,
                             elements->type.size == sizeof wide ? (const void *)&wide : &single, 1};
    uint64_t sign = (uint64_t)1 << (8 * elements->type.size - 1);
    return !isnan(element_value(elements, index)) ||
           (element_bits(elements, index) & ~sign) == element_bits(&plain, 0);
}

/* Neither language has a literal for a half. */
static bool has_literals(struct number_type type, GBytes *bytes)
{
    if (!type.is_float)
        return true;
    if (type.size < sizeof(float))
        return false;

    struct elements elements = elements_of(type, bytes);
    for (size_t i = 0; i < elements.count; i++) {
        if (!has_literal(&elements, i))
            return false;
    }
    return true;
}

struct number_type type_suiting(struct number_type wanted, GBytes *bytes)
{
    size_t size = bytes ? g_bytes_get_size(bytes) : 0;
    if (size % wanted.size != 0)
        return unsigned_type(1);

    wanted.width = 1;
    return has_literals(wanted, bytes) ? wanted : unsigned_type(wanted.size);
}

static bool look_like(struct number_type type, GBytes *bytes)
{
    struct elements elements = elements_of(type, bytes);
    for (size_t i = 0; i < elements.count; i++) {
        double size = fabs(element_value(&elements, i));
        bool is_special = !isfinite(size) && has_literal(&elements, i);
        if (!element_is_zero(&elements, i) && !is_special &&
            !(size > 1 / EVERYDAY_SIZE && size < EVERYDAY_SIZE))
            return false;
    }
    return g_bytes_get_size(bytes) % type.size == 0;
}

/* As counts and indexes are, with a wild one among them; and unlike pixels and masks. */
static bool are_mostly_small(struct number_type type, GBytes *bytes)
{
    struct elements elements = elements_of(type, bytes);
    size_t small = 0;
    for (size_t i = 0; i < elements.count; i++)
        small += fabs(element_value(&elements, i)) < LARGEST_COUNTER;
    return small > elements.count / 2;
}

struct number_type type_guessed(GBytes *bytes)
{
    static const struct number_type floats[] = {
        {.name = "float", .size = sizeof(float), .width = 1, .is_float = true, .is_signed = true},
        {.name = "double", .size = sizeof(double), .width = 1, .is_float = true, .is_signed = true},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(floats) && !bytes_are_zeros(bytes); i++) {
        if (look_like(floats[i], bytes))
            return floats[i];
    }

    static const struct number_type whole = {"int", sizeof(int32_t), 1, .is_signed = true};
    return are_mostly_small(whole, bytes) ? whole : unsigned_type(sizeof(uint32_t));
}

bool bytes_are_zeros(GBytes *bytes)
{
    struct elements all = elements_of(unsigned_type(1), bytes);
    return all.count == 0 ||
           (all.data[0] == 0 && memcmp(all.data, all.data + 1, all.count - 1) == 0);
}

bool element_is_zero(const struct elements *elements, size_t index)
{
    return element_bits(elements, index) == 0;
}

char *element_text(const struct elements *elements, size_t index, const struct float_words *words)
{
    double value = element_value(elements, index);
    if (!isfinite(value))
        return g_strconcat(signbit(value) ? "-" : "", isnan(value) ? words->nan : words->infinity,
                           NULL);

    uint64_t bits = element_bits(elements, index);
    if (!elements->type.is_float && !elements->type.is_signed && bits >= LARGEST_COUNTER)
        return g_strdup_printf("%#" PRIx64, bits);
    if (!elements->type.is_float && bits == (uint64_t)INT64_MIN)
        return g_strdup_printf("-%" PRId64 " - 1", INT64_MAX);

    g_autofree char *digits = number_text(&elements->type, element_at(elements, index));
    bool is_single = elements->type.is_float && elements->type.size == sizeof(float);
    bool lacks_point = elements->type.is_float && !strpbrk(digits, ".e");
    return g_strconcat(digits, lacks_point ? ".0" : "", is_single ? words->single_suffix : "",
                       NULL);
}

/* Whether the element is a whole number that is small enough to count with. */
static bool element_as_counter(const struct elements *elements, size_t index, int64_t *counter)
{
    double value = element_value(elements, index);
    bool is_negative_zero = value == 0 && signbit(value);
    if (fabs(value) >= LARGEST_COUNTER || value != floor(value) || is_negative_zero)
        return false;

    *counter = (int64_t)value;
    return true;
}

static struct run constant_run(const struct elements *elements, size_t start)
{
    size_t end = start + 1;
    while (end < elements->count && element_bits(elements, end) == element_bits(elements, start))
        end++;
    return (struct run){.start = start, .count = end - start};
}

static struct run ramp(const struct elements *elements, size_t start)
{
    struct run run = {.start = start};
    int64_t value = 0;

    while (start + run.count < elements->count &&
           element_as_counter(elements, start + run.count, &value)) {
        if (run.count == 0)
            run.first = value;
        else if (run.count == 1)
            run.stride = value - run.first;
        else if (value != run.first + run.stride * (int64_t)run.count)
            break;
        run.count++;
    }
    return run;
}

static struct run longest_run(const struct elements *elements, size_t start)
{
    struct run run = constant_run(elements, start);
    if (run.count == 1)
        run = ramp(elements, start);
    return run.count >= SHORTEST_RUN ? run : (struct run){.start = start, .count = 1};
}

struct runs elements_runs(const struct elements *elements, size_t most)
{
    struct runs runs = {0};
    for (size_t start = 0; start < elements->count && runs.count <= most;) {
        struct run run = longest_run(elements, start);
        if (run.stride || !element_is_zero(elements, start))
            *list_add(&runs) = run;
        start += run.count;
    }
    return runs;
}

void runs_clear(struct runs *runs)
{
    g_free(runs->items);
    *runs = (struct runs){0};
}
