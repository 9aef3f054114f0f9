#include "collector/recorder/entry/imports.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct search {
    const void *address;
    const char *name;   /* of a file that others are linked to */
    const char *prefix; /* of a file's name */
    const struct import *imports;
    const char *found;
};

struct tables {
    const ElfW(Dyn) * dynamic;
    const ElfW(Sym) * symbols;
    const char *names;
    uintptr_t protected_start; /* of the pages that are read-only once relocated */
    uintptr_t protected_end;
};

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static uintptr_t dynamic_value(const ElfW(Dyn) * dynamic, ElfW(Sxword) tag)
{
    while (dynamic && dynamic->d_tag != DT_NULL && dynamic->d_tag != tag)
        dynamic++;
    return dynamic ? dynamic->d_un.d_ptr : 0;
}

/* The dynamic linker has made these absolute, in all but the kernel's own library. */
static const void *dynamic_table(const struct dl_phdr_info *library, const ElfW(Dyn) * dynamic,
                                 ElfW(Sxword) tag)
{
    uintptr_t address = dynamic_value(dynamic, tag);
    return (const void *)(address && address < library->dlpi_addr ? address + library->dlpi_addr
                                                                  : address);
}

static struct tables tables_of(const struct dl_phdr_info *library)
{
    struct tables tables = {0};
    uintptr_t page_start = -(uintptr_t)getpagesize();
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            tables.dynamic = (const ElfW(Dyn) *)start;
        if (segment->p_type == PT_GNU_RELRO) {
            tables.protected_start = start & page_start;
            tables.protected_end = (start + segment->p_memsz) & page_start;
        }
    }
    tables.symbols = dynamic_table(library, tables.dynamic, DT_SYMTAB);
    tables.names = dynamic_table(library, tables.dynamic, DT_STRTAB);
    return tables;
}

static void store(const struct tables *tables, void **place, void *value)
{
    void *page = (void *)((uintptr_t)place & -(uintptr_t)getpagesize());
    bool is_protected =
        (uintptr_t)place >= tables->protected_start && (uintptr_t)place < tables->protected_end;
    if (*place == value ||
        (is_protected && mprotect(page, getpagesize(), PROT_READ | PROT_WRITE) != 0))
        return;

    *place = value;
    if (is_protected)
        mprotect(page, getpagesize(), PROT_READ);
}

static void replace_in_table(const struct dl_phdr_info *library, const struct tables *tables,
                             ElfW(Sxword) table, ElfW(Sxword) size, const struct import *imports)
{
    const ElfW(Rela) *entries = dynamic_table(library, tables->dynamic, table);
    for (size_t i = 0; entries && i < dynamic_value(tables->dynamic, size) / sizeof *entries; i++) {
        const ElfW(Sym) *symbol = &tables->symbols[ELF64_R_SYM(entries[i].r_info)];
        if (!symbol->st_name || symbol->st_shndx != SHN_UNDEF || entries[i].r_addend != 0)
            continue;

        for (const struct import *import = imports; import->name; import++) {
            if (strcmp(tables->names + symbol->st_name, import->name) == 0)
                store(tables, (void **)(library->dlpi_addr + entries[i].r_offset),
                      import->replacement);
        }
    }
}

static bool holds(const struct dl_phdr_info *library, const void *address)
{
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static bool is_linked_to(const struct tables *tables, const char *name)
{
    for (const ElfW(Dyn) *entry = tables->dynamic; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED && strcmp(tables->names + entry->d_un.d_val, name) == 0)
            return true;
    }
    return false;
}

static bool name_starts_with(const struct dl_phdr_info *library, const char *prefix)
{
    return strncmp(last_name(library->dlpi_name), prefix, strlen(prefix)) == 0;
}

static bool is_chosen(const struct search *search, const struct dl_phdr_info *library,
                      const struct tables *tables)
{
    if (search->address)
        return holds(library, search->address);
    return search->prefix ? name_starts_with(library, search->prefix)
                          : is_linked_to(tables, search->name);
}

static int replace_if_chosen(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    const struct search *search = context;
    struct tables tables = tables_of(library);
    if (tables.symbols && tables.names && is_chosen(search, library, &tables)) {
        replace_in_table(library, &tables, DT_JMPREL, DT_PLTRELSZ, search->imports);
        replace_in_table(library, &tables, DT_RELA, DT_RELASZ, search->imports);
    }
    return 0;
}

void imports_replace_in_named(const char *prefix, const struct import *imports)
{
    dl_iterate_phdr(replace_if_chosen, &(struct search){.prefix = prefix, .imports = imports});
}

void imports_replace_in(const void *address, const struct import *imports)
{
    if (address)
        dl_iterate_phdr(replace_if_chosen,
                        &(struct search){.address = address, .imports = imports});
}

void imports_replace_in_users(const char *path, const struct import *imports)
{
    dl_iterate_phdr(replace_if_chosen,
                    &(struct search){.name = last_name(path), .imports = imports});
}

static int find_by_prefix(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (name_starts_with(library, search->prefix))
        search->found = library->dlpi_name;
    return search->found != NULL;
}

const char *imports_find_library(const char *prefix)
{
    struct search search = {.prefix = prefix};
    dl_iterate_phdr(find_by_prefix, &search);
    return search.found;
}
