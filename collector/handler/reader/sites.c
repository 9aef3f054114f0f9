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

uint32_t sites_add_one(struct reading *reading, uint16_t native, uint16_t python)
{
    if (!native && !python)
        return 0;

    struct stack *stack = list_add(&reading->trace->sites);
    add_native_frames(reading, site_at(reading, native), stack);
    add_python_frames(reading, site_at(reading, python), stack);
    return reading->trace->sites.count;
}

void sites_add_all(struct reading *reading)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    FOR_EACH (step, reading->steps) {
        const struct journal_record *record = step->record;
        if (!record || !(record->site || record->python_site))
            continue;

        void *key = GUINT_TO_POINTER((uint32_t)record->site << 16 | record->python_site);
        if (!g_hash_table_contains(numbers, key)) {
            uint32_t number = sites_add_one(reading, record->site, record->python_site);
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
        }
        step->call->site = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    }
}
