#include "api/cuda/binary/registers.h"

#include <gelf.h>
#include <stdint.h>

/* An entry of the section .nv.info. One whose format is not SIZED is only these four bytes. */
struct attribute {
    uint8_t format;
    uint8_t kind;
    uint16_t size;
};

enum {
    FORMAT_SIZED = 4,
    KIND_REGISTERS = 0x2f, /* a symbol's index, and the count */
};

static Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, header) &&
            g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0)
            return section;
    }
    return NULL;
}

static const char *symbol_name(Elf *elf, uint32_t index)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Scn *table = find_section(elf, ".symtab", &header);
    return table && gelf_getsym(elf_getdata(table, NULL), (int)index, &symbol)
               ? elf_strptr(elf, header.sh_link, symbol.st_name)
               : NULL;
}

static unsigned find_count(Elf *elf, const Elf_Data *data, const char *symbol)
{
    struct attribute attribute;
    uint32_t pair[2];
    for (size_t at = 0; at + sizeof attribute + sizeof pair <= data->d_size;
         at += sizeof attribute + (attribute.format == FORMAT_SIZED ? attribute.size : 0)) {
        memcpy(&attribute, (const char *)data->d_buf + at, sizeof attribute);
        memcpy(pair, (const char *)data->d_buf + at + sizeof attribute, sizeof pair);
        if (attribute.format == FORMAT_SIZED && attribute.kind == KIND_REGISTERS &&
            g_strcmp0(symbol_name(elf, pair[0]), symbol) == 0)
            return pair[1];
    }
    return 0;
}

unsigned cubin_registers(GBytes *cubin, const char *symbol)
{
    g_autofree char *copy = g_memdup2(g_bytes_get_data(cubin, NULL), g_bytes_get_size(cubin));
    elf_version(EV_CURRENT);
    Elf *elf = copy ? elf_memory(copy, g_bytes_get_size(cubin)) : NULL;

    GElf_Shdr header;
    Elf_Scn *section = elf ? find_section(elf, ".nv.info", &header) : NULL;
    const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    unsigned count = data && data->d_buf ? find_count(elf, data, symbol) : 0;
    elf_end(elf);
    return count;
}
