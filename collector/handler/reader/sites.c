#include "collector/handler/reader/sites.h"

#include "collector/handler/reader/decoder.h"
#include "core/base/paths.h"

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
    for (int api = 0; api < API_ID_COUNT; api++) {
        if (g_str_has_prefix(name, api_decoders[api]->loader_prefix))
            return true;
    }
    return g_str_has_prefix(name, "libcrashtool");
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

    const struct api_decoder *decoder = api_decoders[reading->api];
    size_t added = decoder->count_added_frames ? decoder->count_added_frames(stack) : 0;
    for (size_t i = 0;
         i < added || (stack->frames.count > 0 && is_on_the_way_in(&stack->frames.items[0])); i++) {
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

uint32_t sites_add_one(struct reading *reading, uint16_t native, uint16_t python)
{
    if (!native && !python)
        return 0;

    struct stack *stack = list_add(&reading->trace->sites);
    add_native_frames(reading, site_at(reading, native), stack);
    add_python_frames(reading, site_at(reading, python), stack);
    return reading->trace->sites.count;
}

/* The tests of the run, latest first. */
static GPtrArray *read_tests(const struct journal_file *file)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *tests = g_ptr_array_new();
    uint64_t offset = file->journal->latest_test;
    for (const struct journal_test *test; (test = journal_file_at(file, offset, sizeof *test));) {
        if (!journal_file_at(file, offset + sizeof *test, test->length) ||
            !g_hash_table_add(seen, (void *)test))
            break;
        g_ptr_array_add(tests, (void *)test);
        offset = test->previous;
    }
    return tests;
}

/* Steps come in order, so the tests before the step's own are dropped. */
static const struct journal_test *test_at(GPtrArray *tests, uint64_t tick)
{
    while (tests->len > 1 && ((struct journal_test *)tests->pdata[tests->len - 2])->tick < tick)
        g_ptr_array_remove_index(tests, tests->len - 1);

    const struct journal_test *test = tests->len ? tests->pdata[tests->len - 1] : NULL;
    return test && test->tick < tick && test->length ? test : NULL;
}

void sites_add_all(struct reading *reading)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) tests = read_tests(reading->file);
    FOR_EACH (step, reading->steps) {
        const struct journal_record *record = step->record;
        if (!record || !(record->site || record->python_site))
            continue;

        const struct journal_test *test =
            step->call->restores ? NULL : test_at(tests, record->began);
        uint64_t test_number = test ? tests->len : 0;
        void *key = GSIZE_TO_POINTER(test_number << 32 | (uint32_t)record->site << 16 |
                                     record->python_site);
        if (!g_hash_table_contains(numbers, key)) {
            uint32_t number = sites_add_one(reading, record->site, record->python_site);
            if (test)
                reading->trace->sites.items[number - 1].test = g_strndup(test->id, test->length);
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
        }
        step->call->site = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    }
}
