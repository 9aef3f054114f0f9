#include "collector/handler/reader/finish.h"

#include "collector/handler/reader/changes.h"
#include "core/base/paths.h"

static int compare_began(const void *a, const void *b, void *unused)
{
    (void)unused;
    uint64_t first = ((const struct step *)a)->call->began;
    uint64_t second = ((const struct step *)b)->call->began;
    return (first > second) - (first < second);
}

/* ---- Sites */

static const struct journal_site *site_at(const struct reading *reading, uint16_t number)
{
    if (number == 0 || number > JOURNAL_SITES)
        return NULL;
    return journal_file_at(reading->file, reading->file->journal->sites[number - 1],
                           sizeof(struct journal_site));
}

static bool is_on_the_way_in(const struct frame *frame)
{
    const char *name = path_last_name(frame->module);
    return g_str_has_prefix(name, "libOpenCL") || g_str_has_prefix(name, "libcrashtool");
}

static void add_native_frames(const struct reading *reading, const struct journal_site *site,
                              struct stack *stack)
{
    for (int i = 0; site && i < JOURNAL_SITE_DEPTH && site->addresses[i]; i++) {
        if (reading->request->symbols)
            symbols_add_caller(reading->request->symbols, site->addresses[i], stack);
        else
            list_add(&stack->frames)->address = site->addresses[i];
    }

    while (stack->frames.count > 0 && is_on_the_way_in(&stack->frames.items[0])) {
        frame_clear(&stack->frames.items[0]);
        list_remove(&stack->frames, 0);
    }
}

static void add_python_frames(const struct reading *reading, const struct journal_site *site,
                              struct stack *stack)
{
    struct journal_data data = site ? site->python : (struct journal_data){0};
    struct slice rest = {journal_file_at(reading->file, data.offset, data.size), data.size};
    struct slice function, file, line;

    while (rest.bytes && pack_next(&rest, &function) && pack_next(&rest, &file) &&
           pack_next(&rest, &line)) {
        g_autofree char *number = g_strndup(line.bytes ?: "", line.size);
        *list_add(&stack->python_frames) = (struct frame){
            .function = g_strndup(function.bytes, function.size),
            .file = g_strndup(file.bytes, file.size),
            .line = g_ascii_strtoll(number, NULL, 10),
        };
    }
}

uint32_t finish_add_site(struct reading *reading, uint16_t native, uint16_t python)
{
    if (!native && !python)
        return 0;

    struct stack *stack = list_add(&reading->trace->sites);
    add_native_frames(reading, site_at(reading, native), stack);
    add_python_frames(reading, site_at(reading, python), stack);
    return reading->trace->sites.count;
}

static void add_sites(struct reading *reading)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    FOR_EACH (step, reading->steps) {
        const struct journal_record *record = step->record;
        if (!record || !(record->site || record->python_site))
            continue;

        void *key = GUINT_TO_POINTER((uint32_t)record->site << 16 | record->python_site);
        if (!g_hash_table_contains(numbers, key)) {
            uint32_t number = finish_add_site(reading, record->site, record->python_site);
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
        }
        step->call->site = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    }
}

/* ---- Repeats */

static bool is_witnessed(const struct fault_witness *witness, const struct call *call)
{
    return call == witness->in_flight || call == witness->previous ||
           call == witness->earliest_launch || call == witness->latest_launch;
}

static bool is_repeat(const struct call *last, const struct call *call)
{
    if (last->id != call->id || last->thread != call->thread || last->callback != call->callback ||
        last->site != call->site || last->status != call->status || !last->ended || !call->ended ||
        last->restores || call->result.kind != VALUE_NULL || last->result.kind != VALUE_NULL)
        return false;

    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        if (!value_equal(&last->arguments[i], &call->arguments[i]))
            return false;
    }
    return true;
}

static uint64_t number_at(size_t index)
{
    return 2 * index + 1;
}

static void fold_repeats(struct reading *reading, const struct fault_witness *witness)
{
    struct call *last = NULL;
    FOR_EACH (step, reading->steps) {
        uint64_t number = number_at(reading->trace->calls.count);
        if (step->record && changes_add_due(reading, step->record->began, number))
            last = NULL;

        struct call *call = g_steal_pointer(&step->call);
        if (last && !is_witnessed(witness, last) && !is_witnessed(witness, call) &&
            is_repeat(last, call)) {
            last->repeats += 1 + call->repeats;
            last->ended = call->ended;
            call_free(call);
        } else {
            *list_add(&reading->trace->calls) = call;
            last = call;
        }
    }
    reading->steps.count = 0;
    changes_add_due(reading, UINT64_MAX, number_at(reading->trace->calls.count));
}

/* ---- Numbers */

/* Call N, from 0, begins at tick 2N + 1, and ends just after the last call that began before. */
static void renumber(struct trace *trace)
{
    g_autofree uint64_t *ends = g_new0(uint64_t, trace->calls.count + 1);
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        bool overlaps = !call->restores && i + 1 < trace->calls.count &&
                        trace->calls.items[i + 1]->began < call->ended;
        if (call->ended)
            ends[i] = 2 * (overlaps ? MAX(trace_call_index(trace, call->ended), i + 1) : i + 1);
    }

    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < trace->calls.count; i++) {
        struct call *call = (struct call *)trace->calls.items[i];
        void *thread = GUINT_TO_POINTER(call->thread);
        if (!call->restores && !g_hash_table_contains(threads, thread))
            g_hash_table_insert(threads, thread, GUINT_TO_POINTER(g_hash_table_size(threads)));

        call->thread = call->restores ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(threads, thread));
        call->began = number_at(i);
        call->ended = ends[i];
    }
}

void finish_trace(struct reading *reading, const struct fault_witness *witness)
{
    g_qsort_with_data(reading->steps.items, reading->steps.count, sizeof(struct step),
                      compare_began, NULL);
    add_sites(reading);
    fold_repeats(reading, witness);
    renumber(reading->trace);
    trace_drop_unused(reading->trace);
}
