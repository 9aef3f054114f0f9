#include "api/cuda/core_dump/core_dump.h"

#include <gelf.h>
#include <unistd.h>

#include "api/cuda/core_dump/code.h"
#include "api/cuda/core_dump/layout.h"

enum {
    MOST_CALLERS = 64,
    LONGEST_STRING = 1000,
};

/* By the debugger interface's numbers. */
static const char *const exceptions[] = {
    [1] = "Lane Illegal Address",
    [2] = "Lane User Stack Overflow",
    [3] = "Device Hardware Stack Overflow",
    [4] = "Warp Illegal Instruction",
    [5] = "Warp Out-of-range Address",
    [6] = "Warp Misaligned Address",
    [7] = "Warp Invalid Address Space",
    [8] = "Warp Invalid PC",
    [9] = "Warp Hardware Stack Overflow",
    [10] = "Device Illegal Address",
    [11] = "Lane Misaligned Address",
    [12] = "Warp Assert",
    [13] = "Lane Syscall Error",
    [14] = "Warp Illegal Address",
    [15] = "Invalid Managed Memory Access",
    [16] = "Invalid System Atomic",
    [17] = "Cluster Out-of-range Address",
    [18] = "Cluster Target Block Not Present",
    [19] = "Warp Stack Canary",
    [20] = "Warp Tensor Memory Access Check",
    [21] = "Warp Tensor Memory Leak",
    [22] = "Warp Call Requires Newer Driver",
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* ---- Rows */

struct row {
    Elf_Scn *table; /* NULL for none */
    size_t index;
};

/* Fields that the row is too short for stay as they are. False where there is no such row. */
static bool read_bytes(struct row row, void *value, size_t size)
{
    GElf_Shdr header;
    const Elf_Data *data = row.table ? elf_rawdata(row.table, NULL) : NULL;
    if (!data || !data->d_buf || !data->d_size || !gelf_getshdr(row.table, &header))
        return false;

    /* A section that is one struct gives no size of a row. */
    size_t row_size = header.sh_entsize ?: data->d_size;
    if (row.index >= data->d_size / row_size)
        return false;

    memcpy(value, (const char *)data->d_buf + row.index * row_size, MIN(size, row_size));
    return true;
}

#define READ(row, value) read_bytes(row, value, sizeof *(value))

static Elf_Scn *next_table(Elf *elf, Elf_Scn *after, enum dump_table type)
{
    GElf_Shdr header;
    while ((after = elf_nextscn(elf, after))) {
        if (gelf_getshdr(after, &header) && header.sh_type == SHT_LOUSER + type)
            break;
    }
    return after;
}

static struct row owner_of(Elf *elf, Elf_Scn *table)
{
    GElf_Shdr header;
    if (!table || !gelf_getshdr(table, &header))
        return (struct row){0};
    return (struct row){elf_getscn(elf, header.sh_link), header.sh_info};
}

static Elf_Scn *table_of(Elf *elf, struct row owner, enum dump_table type)
{
    Elf_Scn *table = NULL;
    while ((table = next_table(elf, table, type))) {
        struct row other = owner_of(elf, table);
        if (other.table == owner.table && other.index == owner.index)
            break;
    }
    return table;
}

static char *string_at(Elf *elf, uint64_t offset)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; offset && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_STRTAB ||
            g_strcmp0(elf_strptr(elf, names, header.sh_name), ".strtab") != 0)
            continue;

        const char *text = elf_strptr(elf, elf_ndxscn(section), offset);
        if (text && *text)
            return g_utf8_make_valid(text, (gssize)strnlen(text, LONGEST_STRING));
    }
    return NULL;
}

/* ---- The fault */

/* The first row of such tables whose field at `offset` holds an exception. */
static struct row find_exception(Elf *elf, enum dump_table type, size_t offset)
{
    for (Elf_Scn *table = NULL; (table = next_table(elf, table, type));) {
        uint32_t words[sizeof(struct thread_row) / sizeof(uint32_t)] = {0};
        for (struct row row = {table, 0}; READ(row, &words); row.index++) {
            if (words[offset / sizeof *words])
                return row;
        }
    }
    return (struct row){0};
}

static const char *exception_name(uint32_t number)
{
    return number < G_N_ELEMENTS(exceptions) ? exceptions[number] : "Unknown Exception";
}

static void read_grid(Elf *elf, struct row device, uint64_t id, struct core_dump *dump)
{
    struct grid_row grid = {0};
    for (struct row row = {table_of(elf, device, TABLE_GRIDS), 0}; READ(row, &grid); row.index++) {
        if (grid.id == id) {
            dump->kernel = dump_function_at(elf, grid.entry_address);
            dump->kernel_address = grid.entry_address;
            memcpy(dump->grid_size, grid.size, sizeof grid.size);
            memcpy(dump->block_size, grid.block_size, sizeof grid.block_size);
            return;
        }
    }
}

/* A return address lies just past its call. */
static void add_callers(Elf *elf, struct row thread, struct stack *stack)
{
    struct caller_row caller = {0};
    for (struct row row = {table_of(elf, thread, TABLE_CALLERS), 0};
         row.index < MOST_CALLERS && READ(row, &caller); row.index++) {
        if (caller.return_address)
            dump_add_frames(elf, caller.return_address - 1, stack);
    }
}

/* Gives the thread's processor. */
static struct row read_thread(Elf *elf, struct row row, struct core_dump *dump)
{
    struct row warp_row = owner_of(elf, row.table);
    struct row block_row = owner_of(elf, warp_row.table);
    struct row processor = owner_of(elf, block_row.table);

    struct thread_row thread = {0};
    struct warp_row warp = {0};
    struct block_row block = {0};
    dump->has_thread = READ(row, &thread) && READ(warp_row, &warp) && READ(block_row, &block);
    dump->exception = exception_name(thread.exception);
    memcpy(dump->thread, thread.index, sizeof thread.index);
    memcpy(dump->block, block.index, sizeof block.index);
    read_grid(elf, owner_of(elf, processor.table), block.grid_id, dump);

    /* A warp runs on for some instructions after the one that faults. */
    dump->code_address = warp.has_error_address ? warp.error_address : thread.address;
    dump_add_frames(elf, dump->code_address, &dump->stack);

    /* The callers are those of the function that it has reached by then. */
    g_autofree char *faulting = dump_function_at(elf, dump->code_address);
    g_autofree char *reached = dump_function_at(elf, thread.address);
    if (g_strcmp0(faulting, reached) == 0)
        add_callers(elf, row, &dump->stack);
    else if (reached && g_strcmp0(faulting, dump->kernel) != 0)
        dump_add_frames(elf, thread.address, &dump->stack);
    return processor;
}

/* With no thread left, the kernel is known where it is the device's only one. */
static void read_ended_warp(Elf *elf, struct row row, struct core_dump *dump)
{
    struct processor_row processor = {0};
    READ(row, &processor);
    dump->exception = exception_name(processor.exception);
    if (processor.has_error_address) {
        dump->code_address = processor.error_address;
        dump_add_frames(elf, dump->code_address, &dump->stack);
    }

    struct grid_row grid = {0};
    struct row device = owner_of(elf, row.table);
    Elf_Scn *grids = table_of(elf, device, TABLE_GRIDS);
    struct row first = {grids, 0};
    struct row second = {grids, 1};
    if (!READ(second, &grid) && READ(first, &grid))
        read_grid(elf, device, grid.id, dump);
}

/* ---- The machine */

static char *version_text(const uint32_t *parts)
{
    return parts[0] ? g_strdup_printf("%u.%u", parts[0], parts[1]) : NULL;
}

static void read_machine(Elf *elf, struct row row, struct core_dump *dump)
{
    struct processor_row processor = {0};
    struct device_row device = {0};
    struct maker_row maker = {0};
    struct row maker_row = {next_table(elf, NULL, TABLE_MAKER), 0};
    READ(row, &processor);
    READ(owner_of(elf, row.table), &device);
    READ(maker_row, &maker);

    dump->detail = string_at(elf, processor.detail);
    dump->time = maker.time;
    dump->device = (struct device_info){
        .api = API_CUDA,
        .platform = g_strdup("NVIDIA CUDA"),
        .platform_version = version_text(maker.api_version),
        .name = string_at(elf, device.name),
        .version = string_at(elf, device.architecture_name),
        .driver_version = version_text(maker.driver_version),
        .type = g_strdup("gpu"),
    };
}

/* ---- The file */

void core_dump_clear(struct core_dump *dump)
{
    g_free(dump->detail);
    g_free(dump->kernel);
    stack_clear(&dump->stack);
    device_info_clear(&dump->device);
    *dump = (struct core_dump){0};
}

bool core_dump_is_in(int descriptor)
{
    Elf64_Ehdr header;
    return pread(descriptor, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_CORE &&
           header.e_machine == DUMP_MACHINE;
}

struct error *core_dump_read(int descriptor, struct core_dump *dump)
{
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf =
        core_dump_is_in(descriptor) ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
    if (!elf || !next_table(elf, NULL, TABLE_DEVICES))
        return error_new(ERROR_INVALID, "the GPU's core dump is damaged or cut short");

    struct row thread = find_exception(elf, TABLE_THREADS, offsetof(struct thread_row, exception));
    struct row processor =
        find_exception(elf, TABLE_PROCESSORS, offsetof(struct processor_row, exception));
    if (!thread.table && !processor.table)
        return error_new(ERROR_NOT_FOUND, "the GPU's core dump shows no exception; "
                                          "cuda-gdb can show where its threads stood");

    *dump = (struct core_dump){0};
    if (thread.table)
        processor = read_thread(elf, thread, dump);
    else
        read_ended_warp(elf, processor, dump);
    read_machine(elf, processor, dump);
    return NULL;
}
