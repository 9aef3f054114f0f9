#include "stack/instruction.h"

#include "core/base/digest.h"

enum {
    MOST_ACTIVATIONS = 3,
    CODE_BYTES = 16,
};

/* Generated code holds absolute addresses, which differ from run to run. */
static void blank_addresses(uint8_t *code, size_t size, const struct maps *maps)
{
    for (size_t i = 0; i + sizeof(uint64_t) <= size; i++) {
        uint64_t word;
        memcpy(&word, code + i, sizeof word);
        if (word > UINT32_MAX && maps_mapping_at(maps, word))
            memset(code + i, 0, sizeof word);
    }
}

/* Code is loaded by whole pages, so its place in the page does not vary. */
static void add_code(GString *text, uint64_t address, const struct maps *maps,
                     struct memory *memory)
{
    /* The further bytes complete an address that starts within the first ones. */
    uint8_t code[CODE_BYTES + sizeof(uint64_t)] = {0};
    g_string_append_printf(text, "%u:", (unsigned)(address % SNAPSHOT_PAGE_SIZE));
    if (!memory_read(memory, address, code, sizeof code))
        return;

    blank_addresses(code, sizeof code, maps);
    for (int i = 0; i < CODE_BYTES; i++)
        g_string_append_printf(text, "%02x", code[i]);
}

char *instruction_digest(const struct activations *activations, const struct maps *maps,
                         struct memory *memory)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(activations->count, MOST_ACTIVATIONS); i++) {
        uint64_t address = activations->items[i].registers[REGISTER_PC];
        add_code(text, address, maps, memory);

        /* Without a module there are no unwind tables, and the callers are guesses. */
        if (!maps_image_at(maps, address))
            break;
    }
    return id_from_text(text->str);
}
