#include "export/listing/loop_numbers.h"

#include <inttypes.h>

/* How far apart the values of two rounds in a row of one loop lie. */
static size_t spacing(const struct step_number *number, int level)
{
    size_t distance = 1;
    for (int i = 0; i < level; i++)
        distance *= number->rounds[i];
    return distance;
}

static size_t round_of(const struct step_number *number, int level, size_t index)
{
    return index / spacing(number, level) % number->rounds[level];
}

/* Adds "+ 2 * i" or "- i" to a sum, which may be empty. */
static void add_term(GString *sum, int64_t factor, const char *variable)
{
    if (factor == 0)
        return;

    if (sum->len > 0 || factor < 0)
        g_string_append_printf(sum, "%s %c ", sum->len ? "" : "0", factor < 0 ? '-' : '+');
    if (ABS(factor) != 1)
        g_string_append_printf(sum, "%" PRId64 " * ", ABS(factor));
    g_string_append(sum, variable);
}

/* NULL where the values are no sum of multiples of the loops' variables. */
static const char *formula(struct listing *listing, const struct step_number *number)
{
    int64_t first = 0;
    int64_t strides[DEEPEST_LOOP] = {0};
    step_number_counts(number, 0, &first);
    for (int level = 0; level < number->depth; level++) {
        step_number_counts(number, spacing(number, level), &strides[level]);
        strides[level] -= first;
    }

    for (size_t i = 0; i < number->bits.count; i++) {
        int64_t value = 0;
        int64_t expected = first;
        for (int level = 0; level < number->depth; level++)
            expected += strides[level] * (int64_t)round_of(number, level, i);
        if (!step_number_counts(number, i, &value) || value != expected)
            return NULL;
    }

    g_autoptr(GString) sum = g_string_new(NULL);
    if (first != 0)
        g_string_printf(sum, "%" PRId64, first);
    for (int level = 0; level < number->depth; level++)
        add_term(sum, strides[level], number->variables[level]);
    return listing_format(listing, "%s", sum->str);
}

/* ---- Tables */

/* After how many rounds of this loop the values come again; all of them where they do not. */
static size_t find_period(const struct step_number *number, int level)
{
    enum {
        LONGEST_PERIOD = 256
    };
    size_t distance = spacing(number, level);
    for (size_t period = 1; period <= MIN(number->rounds[level] / 2, LONGEST_PERIOD); period++) {
        size_t i = 0;
        while (i < number->bits.count &&
               (round_of(number, level, i) < period ||
                number->bits.items[i] == number->bits.items[i - period * distance]))
            i++;
        if (i == number->bits.count)
            return period;
    }
    return number->rounds[level];
}

/* Sizes and offsets come as longs, and most would fit an int. */
static struct number_type table_type(const struct step_number *number)
{
    struct number_type type = number->type;
    if (type.is_float || !type.is_signed || type.size < sizeof(int64_t))
        return type;

    FOR_EACH (bits, number->bits) {
        if ((int64_t)*bits != (int32_t)*bits)
            return type;
    }
    number_type_named("int", &type);
    return type;
}

static GBytes *table_bytes(const struct step_number *number, const size_t *periods, size_t size)
{
    GByteArray *table = g_byte_array_new();
    for (size_t i = 0; i < number->bits.count; i++) {
        bool is_first = true;
        for (int level = 0; level < number->depth; level++)
            is_first &= round_of(number, level, i) < periods[level];
        if (is_first)
            g_byte_array_append(table, (const guint8 *)&number->bits.items[i], size);
    }
    return g_byte_array_free_to_bytes(table);
}

static const char *table_item(struct listing *listing, const struct step_number *number,
                              const size_t *periods)
{
    g_autoptr(GString) index = g_string_new(NULL);
    int64_t distance = 1;
    for (int level = 0; level < number->depth; level++) {
        const char *round =
            periods[level] == number->rounds[level]
                ? number->variables[level]
                : listing_format(listing, distance > 1 ? "(%s %% %zu)" : "%s %% %zu",
                                 number->variables[level], periods[level]);
        add_term(index, periods[level] > 1 ? distance : 0, round);
        distance *= (int64_t)periods[level];
    }

    struct number_type type = table_type(number);
    g_autoptr(GBytes) bytes = table_bytes(number, periods, type.size);
    struct elements elements = elements_of(type, bytes);
    return listing->language->table_item(listing, &elements, bytes, index->str);
}

/* ---- Together */

static const char *number_expression(struct listing *listing, const struct step_number *number)
{
    size_t periods[DEEPEST_LOOP] = {0};
    bool varies = false;
    for (int level = 0; level < number->depth; level++) {
        periods[level] = find_period(number, level);
        varies |= periods[level] > 1;
    }
    if (varies)
        return formula(listing, number) ?: table_item(listing, number, periods);

    struct elements only = {number->type, (const unsigned char *)number->bits.items, 1};
    return listing->language->literal(listing, &only, 0);
}

void loop_numbers_write(struct listing *listing, struct steps *steps)
{
    listing->is_folded = true;
    FOR_EACH (step, *steps) {
        g_autoptr(GString) text = g_string_new(NULL);
        const char *rest = step->text;
        FOR_EACH (number, step->numbers) {
            size_t length = strcspn(rest, NUMBER_MARK);
            g_string_append_len(text, rest, (gssize)length);
            g_string_append(text, number_expression(listing, number));
            rest += length + strlen(NUMBER_MARK);
        }

        step->text = g_string_chunk_insert_const(listing->texts, g_string_append(text, rest)->str);
        step_drop_numbers(step);
        g_string_chunk_clear(listing->scratch);
    }
}
