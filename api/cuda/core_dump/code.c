#include "api/cuda/core_dump/code.h"

#include <elfutils/libdw.h>
#include <gelf.h>

#include "api/cuda/core_dump/layout.h"
#include "api/cuda/model/names.h"
#include "stack/scopes.h"

/* The cubin that holds an address, and the symbol there. */
struct code {
    void *image;
    Elf *cubin;
    const char *symbol;
};

static void code_clear(struct code *code)
{
    elf_end(code->cubin);
    g_free(code->image);
}

/* A kernel's symbol covers those of the functions that it calls, so the shortest counts. */
static const char *symbol_at(Elf *cubin, uint64_t address)
{
    const char *name = NULL;
    uint64_t shortest = UINT64_MAX;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(cubin, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;

        GElf_Sym symbol;
        Elf_Data *symbols = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size < shortest &&
                address - symbol.st_value < symbol.st_size) {
                name = elf_strptr(cubin, header.sh_link, symbol.st_name);
                shortest = symbol.st_size;
            }
        }
    }
    return name;
}

static struct code code_at(Elf *dump, uint64_t address)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(dump, section));) {
        GElf_Shdr header;
        bool is_cubin =
            gelf_getshdr(section, &header) && header.sh_type == SHT_LOUSER + TABLE_CUBIN;
        const Elf_Data *data = is_cubin ? elf_rawdata(section, NULL) : NULL;
        if (!data || !data->d_buf)
            continue;

        /* libelf wants an image that is aligned, and that it may write to. */
        SCOPED(code) code = {.image = g_memdup2(data->d_buf, data->d_size)};
        code.cubin = elf_memory(code.image, data->d_size);
        code.symbol = symbol_at(code.cubin, address);
        if (code.symbol)
            return TAKE(code);
    }
    return (struct code){0};
}

/* A kernel's own copy of a function is "$kernel$function". */
static char *readable_name(const char *symbol)
{
    if (!symbol)
        return NULL;

    g_autofree char *name = demangle(symbol[0] == '$' ? strrchr(symbol, '$') + 1 : symbol);
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return cuda_plain_name(valid);
}

char *dump_function_at(Elf *dump, uint64_t address)
{
    SCOPED(code) code = code_at(dump, address);
    return readable_name(code.symbol);
}

/* Of the rows for one address, the last is the innermost. */
static Dwarf_Line *row_at(Dwarf_Lines *lines, size_t count, uint64_t address)
{
    Dwarf_Line *row = NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr start = 0;
        bool is_end = false;
        if (dwarf_lineaddr(line, &start) != 0 || start > address)
            break;
        dwarf_lineendsequence(line, &is_end);
        row = is_end ? NULL : line;
    }
    return row;
}

/*
 * The row of the call that an inlined row comes from, or NULL. libdw looks its number up among rows
 * that it has sorted, which is wrong in a cubin of several kernels. But the compiler writes that
 * row just before the first that names it, at the same address.
 */
static Dwarf_Line *calling_row(Dwarf_Lines *lines, size_t count, Dwarf_Line *inlined)
{
    const Dwarf_Line *call = dwarf_linecontext(lines, inlined);
    size_t first = 1;
    while (first < count && dwarf_linecontext(lines, dwarf_onesrcline(lines, first)) != call)
        first++;

    Dwarf_Line *before = dwarf_onesrcline(lines, first - 1);
    Dwarf_Addr addresses[2] = {0, 1};
    dwarf_lineaddr(before, &addresses[0]);
    dwarf_lineaddr(dwarf_onesrcline(lines, first), &addresses[1]);
    return addresses[0] == addresses[1] ? before : NULL;
}

static struct frame frame_of(Dwarf_Line *row, const char *symbol, uint64_t address)
{
    struct frame frame = {.function = readable_name(symbol), .address = address};
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    if (file && dwarf_lineno(row, &frame.line) == 0)
        frame.file = g_utf8_make_valid(file, -1);
    return frame;
}

void dump_add_frames(Elf *dump, uint64_t address, struct stack *stack)
{
    SCOPED(code) code = code_at(dump, address);
    Dwarf *dwarf = code.cubin ? dwarf_begin_elf(code.cubin, DWARF_C_READ, NULL) : NULL;

    Dwarf_CU *unit = NULL;
    Dwarf_Lines *lines = NULL;
    Dwarf_Line *row = NULL;
    size_t count = 0;
    for (Dwarf_Off at = 0;
         dwarf && !row && dwarf_next_lines(dwarf, at, &at, &unit, NULL, NULL, &lines, &count) == 0;)
        row = row_at(lines, count, address);

    for (int depth = 0; row && depth < INLINING_LIMIT && dwarf_linecontext(lines, row); depth++) {
        struct frame *frame = list_add(&stack->frames);
        *frame = frame_of(row, dwarf_linefunctionname(dwarf, row), address);
        frame->inlined = true;
        row = calling_row(lines, count, row);
    }
    *list_add(&stack->frames) = frame_of(row, code.symbol, address);
    dwarf_end(dwarf);
}
