/* The DWARF that a compiler wrote into PTX as directives, made readable for libdw. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

struct debug_sections {
    Dwarf *dwarf;       /* NULL where the module has none */
    GPtrArray *symbols; /* in the DWARF, an address is 1 more than the index of a name here */
    Elf *elf;
    GByteArray *image;
};

struct debug_sections debug_sections_read(const char *ptx);
void debug_sections_clear(struct debug_sections *sections);

/* The label or variable that an address stands for, or NULL. */
const char *debug_symbol(const struct debug_sections *sections, uint64_t address);
