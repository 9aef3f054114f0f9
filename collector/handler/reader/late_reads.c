#include "collector/handler/reader/late_reads.h"

#include <inttypes.h>

#include "collector/handler/reader/regions.h"

enum {
    LEAST_LIMIT = 512 << 20,
    PAGE = 4096,
    LARGEST_SYSTEM_SVM = 1 << 20,
};

static struct value *value_of(const struct gap *gap)
{
    return &gap->call->arguments[gap->position];
}

/* The memory object that the bytes went to, or 0. */
static uint32_t target_of(const struct gap *gap)
{
    const struct value *to = call_value(gap->call, MEANS_TO);
    return to->kind == VALUE_OBJECT ? to->object : gap->call->result.object;
}

/* Where the driver has put the bytes, or 0. */
static uint64_t destination_of(const struct reading *reading, const struct gap *gap)
{
    const struct call *call = gap->call;
    const struct value *to = call_value(call, MEANS_TO);
    if (to->kind == VALUE_POINTER)
        return reading_address(reading, to);
    if (call->result.object && model_object(reading->model, call->result.object)->host)
        return gap->address;

    /* A rectangle or an image is not one run of bytes there. */
    if (!target_of(gap) || api_find_meaning(call->id, MEANS_SIZE) == API_NONE)
        return 0;

    uint64_t storage =
        (uint64_t)g_hash_table_lookup(reading->storage, GUINT_TO_POINTER(target_of(gap)));
    return storage ? storage + call_value(call, MEANS_TO_OFFSET)->number : 0;
}

static bool still_holds(const struct reading *reading, const struct gap *gap, uint64_t address)
{
    uint64_t words[JOURNAL_SAMPLE_WORDS];
    if (!address || !gap->has_sample)
        return false;

    for (int i = 0; i < JOURNAL_SAMPLE_WORDS; i++) {
        size_t offset = journal_sample_offset(value_of(gap)->size, i);
        if (!reading_peek(reading, address + offset, &words[i], sizeof *words))
            return false;
    }
    return journal_hash(0, words, sizeof words) == gap->sample;
}

/* A kernel may have changed the destination since, and the host may have reused the source. */
static uint64_t choose_address(const struct reading *reading, const struct gap *gap, bool has_run)
{
    uint64_t destination = has_run ? destination_of(reading, gap) : 0;
    if (still_holds(reading, gap, destination))
        return destination;
    if (still_holds(reading, gap, gap->address))
        return gap->address;
    return destination;
}

static bool read_into(const struct reading *reading, struct value *value, uint64_t address)
{
    char *bytes = g_try_malloc(value->size);
    if (!bytes || !reading_peek(reading, address, bytes, value->size)) {
        g_free(bytes);
        return false;
    }

    g_bytes_unref(value->bytes);
    value->bytes = g_bytes_new_take(bytes, contents_length(bytes, value->size));
    value->exactness = DATA_READ_LATE;
    return true;
}

static char *place_of(const struct gap *gap)
{
    uint32_t target = target_of(gap);
    uint64_t offset = target ? call_value(gap->call, MEANS_TO_OFFSET)->number : gap->address;
    return g_strdup_printf("%" PRIu32 " %" PRIu64 " %" PRIu64, target, offset, value_of(gap)->size);
}

static GHashTable *outstanding_calls(const struct reading *reading)
{
    GHashTable *calls = g_hash_table_new(NULL, NULL);
    FOR_EACH (step, reading->steps) {
        if (step->outstanding || !step->call->ended)
            g_hash_table_add(calls, step->call);
    }
    return calls;
}

/* Only the last bytes that went to a place can still be there. */
static void fill_gaps(struct reading *reading)
{
    g_autoptr(GHashTable) outstanding = outstanding_calls(reading);
    g_autoptr(GHashTable) filled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t left = MAX(reading->file->size, LEAST_LIMIT);

    for (size_t i = reading->gaps.count; i-- > 0;) {
        const struct gap *gap = &reading->gaps.items[i];
        struct value *value = value_of(gap);
        g_autofree char *place = place_of(gap);
        if (value->kind != VALUE_POINTER || value->size > left ||
            g_hash_table_contains(filled, place))
            continue;

        bool has_run = !g_hash_table_contains(outstanding, gap->call);
        uint64_t address = choose_address(reading, gap, has_run);
        if (address && read_into(reading, value, address))
            left -= value->size;
        if (has_run)
            g_hash_table_add(filled, g_steal_pointer(&place));
    }
}

/* Plain host memory that a kernel was given as SVM has no known size, so a guess must do. */
static void read_system_svm(struct reading *reading, const struct call *setter)
{
    uint64_t address = call_value(setter, MEANS_ARGUMENT)->number;
    uint64_t end = address;
    for (char byte; end - address < LARGEST_SYSTEM_SVM && reading_peek(reading, end, &byte, 1);)
        end += PAGE - end % PAGE;

    struct call *write =
        reading_add(reading, CALL_hostWrite, setter->began ? setter->began - 1 : 0, setter->thread);
    struct value *pointer = &write->arguments[hostWrite_pointer];
    *pointer = value_pointer(0, address, end > address ? end - address : PAGE, NULL);
    pointer->exactness = DATA_MISSING;
    if (!(reading->file->journal->flags & JOURNAL_NO_DATA))
        read_into(reading, pointer, address);

    reading_note(reading, "A kernel was given plain host memory as SVM. At most its first MiB is "
                          "in the report, as it was after the fault.");
}

void late_reads_fill(struct reading *reading)
{
    if (!(reading->file->journal->flags & JOURNAL_NO_DATA))
        fill_gaps(reading);

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0, count = reading->steps.count; i < count; i++) {
        const struct call *call = reading->steps.items[i].call;
        if (!call_has(call, EFFECT_BIND) || call->status != 0)
            continue;

        const struct value *pointer = call_value(call, MEANS_ARGUMENT);
        if (region_is_unplaced(pointer) &&
            g_hash_table_add(seen, (void *)(pointer->number / (LARGEST_SYSTEM_SVM / 2))))
            read_system_svm(reading, call);
    }
}
