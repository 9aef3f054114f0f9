/*
 * libunwind's own ptrace accessors need a traced thread and a readable /proc/PID/maps. These need
 * neither, so the same code serves a stopped thread and one that only saved itself.
 */
#include "stack/unwind.h"

#include <dwarf.h>
#include <elf.h>
#include <libunwind.h>

/* Exported for accessors like these, though no header declares it. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table,
                        unw_proc_info_t *procedure, int need_unwind_info, void *context);

struct unwinder {
    struct memory *memory;
    const struct maps *maps;
    unw_addr_space_t space;
    uint64_t registers[REGISTER_COUNT]; /* from which the current walk started */
};

/* The start of .eh_frame_hdr in the one form that linkers write. Pairs of offsets follow. */
struct frame_index {
    uint8_t version;
    uint8_t frames_encoding;
    uint8_t count_encoding;
    uint8_t table_encoding;
    int32_t frames;
    uint32_t count;
};

static uint64_t find_frame_index(struct memory *memory, const struct image *image)
{
    Elf64_Ehdr header;
    if (!memory_read(memory, image->start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return 0;

    uint64_t bias = 0;
    for (int i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        uint64_t place = image->start + header.e_phoff + i * sizeof segment;
        if (!memory_read(memory, place, &segment, sizeof segment))
            break;

        if (segment.p_type == PT_LOAD && segment.p_offset == 0)
            bias = image->start - segment.p_vaddr;
        if (segment.p_type == PT_GNU_EH_FRAME)
            return bias + segment.p_vaddr;
    }
    return 0;
}

static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *procedure,
                          int need_unwind_info, void *context)
{
    struct unwinder *unwinder = context;
    const struct image *image = maps_image_at(unwinder->maps, address);
    uint64_t place = image ? find_frame_index(unwinder->memory, image) : 0;

    struct frame_index index;
    if (!place || !memory_read(unwinder->memory, place, &index, sizeof index) ||
        index.count_encoding != DW_EH_PE_udata4 ||
        index.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return -UNW_ENOINFO;

    unw_dyn_info_t table = {
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .start_ip = image->start,
        .end_ip = image->end,
        .u.rti = {.segbase = place, .table_data = place + sizeof index, .table_len = index.count},
    };
    return search_unwind_table(space, address, &table, procedure, need_unwind_info, context);
}

static void release_procedure(unw_addr_space_t space G_GNUC_UNUSED,
                              unw_proc_info_t *procedure G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
}

static int find_generated_code(unw_addr_space_t space G_GNUC_UNUSED, unw_word_t *list G_GNUC_UNUSED,
                               void *context G_GNUC_UNUSED)
{
    return -UNW_ENOINFO;
}

static int access_memory(unw_addr_space_t space G_GNUC_UNUSED, unw_word_t address,
                         unw_word_t *value, int writes, void *context)
{
    struct unwinder *unwinder = context;
    bool is_read = !writes && memory_read(unwinder->memory, address, value, sizeof *value);
    return is_read ? 0 : -UNW_EINVAL;
}

static int access_register(unw_addr_space_t space G_GNUC_UNUSED, unw_regnum_t number,
                           unw_word_t *value, int writes, void *context)
{
    const struct unwinder *unwinder = context;
    if (writes || number < 0 || number >= REGISTER_COUNT)
        return -UNW_EBADREG;

    *value = unwinder->registers[number];
    return 0;
}

struct unwinder *unwinder_new(struct memory *memory, const struct maps *maps)
{
    unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = release_procedure,
        .get_dyn_info_list_addr = find_generated_code,
        .access_mem = access_memory,
        .access_reg = access_register,
    };

    struct unwinder *unwinder = g_new(struct unwinder, 1);
    *unwinder = (struct unwinder){memory, maps, .space = unw_create_addr_space(&accessors, 0)};
    return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
    unw_destroy_addr_space(unwinder->space);
    g_free(unwinder);
}

/* A call through a bad pointer leaves no code to unwind, but the caller's address is at hand. */
static void step_out_of_bad_call(struct unwinder *unwinder, struct activations *found)
{
    uint64_t top;
    if (!memory_read(unwinder->memory, unwinder->registers[REGISTER_SP], &top, sizeof top))
        return;

    struct activation caller = {0};
    memcpy(caller.registers, unwinder->registers, sizeof caller.registers);
    registers_undo_call(caller.registers, top);
    if (!maps_is_code(unwinder->maps, caller.registers[REGISTER_PC]))
        return;

    *list_add(found) = caller;
    memcpy(unwinder->registers, caller.registers, sizeof caller.registers);
}

static struct activation activation_at(unw_cursor_t *cursor)
{
    struct activation activation = {.interrupted = unw_is_signal_frame(cursor) > 0};
    for (int number = 0; number < REGISTER_COUNT; number++) {
        unw_word_t value;
        if (unw_get_reg(cursor, number, &value) == 0)
            activation.registers[number] = value;
    }
    return activation;
}

struct activations unwind(struct unwinder *unwinder, const uint64_t *registers)
{
    struct activations found = {0};
    struct activation *innermost = list_add(&found);
    innermost->interrupted = true;
    memcpy(innermost->registers, registers, sizeof innermost->registers);
    memcpy(unwinder->registers, registers, sizeof unwinder->registers);

    if (!maps_is_code(unwinder->maps, registers[REGISTER_PC]))
        step_out_of_bad_call(unwinder, &found);

    unw_cursor_t cursor;
    if (unw_init_remote(&cursor, unwinder->space, unwinder) != 0)
        return found;

    while (found.count < UNWIND_FRAME_LIMIT && unw_step(&cursor) > 0) {
        struct activation next = activation_at(&cursor);
        /* Without tables libunwind guesses, and a guess that leads to no code is wrong. */
        if (!next.interrupted && !maps_is_code(unwinder->maps, next.registers[REGISTER_PC]))
            break;
        *list_add(&found) = next;
    }
    return found;
}

size_t activations_find_interrupted(const struct activations *activations)
{
    for (size_t i = 1; i < activations->count; i++) {
        if (activations->items[i].interrupted)
            return i;
    }
    return 0;
}

void activations_drop_first(struct activations *activations, size_t count)
{
    activations->count -= count;
    memmove(activations->items, activations->items + count,
            activations->count * sizeof *activations->items);
}
