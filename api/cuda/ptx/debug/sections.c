#include "api/cuda/ptx/debug/sections.h"

#include <stdbool.h>

static const char *const section_names[] = {".debug_info", ".debug_abbrev", ".debug_loc",
                                            ".debug_ranges"};

enum {
    /* An ELF file's first section is empty, and its last here has the names. */
    SECTION_COUNT = G_N_ELEMENTS(section_names) + 2
};

static uint64_t number_of(const char *operand, GPtrArray *symbols)
{
    if (g_ascii_isdigit(*operand))
        return g_ascii_strtoull(operand, NULL, 0);
    if (g_str_has_prefix(operand, ".debug_"))
        return g_ascii_strtoull(operand + strcspn(operand, "+"), NULL, 0);

    g_ptr_array_add(symbols, g_strdup(operand));
    return symbols->len;
}

/* As in `.b8 108,103`. */
static void append_line(const char *line, GByteArray *image, GPtrArray *symbols)
{
    if (!g_str_has_prefix(line, ".b"))
        return;

    char *rest = NULL;
    uint64_t size = g_ascii_strtoull(line + strlen(".b"), &rest, 10) / CHAR_BIT;
    rest[strcspn(rest, "/")] = '\0';
    g_auto(GStrv) operands = g_strsplit(rest, ",", -1);
    for (char **operand = operands; *operand; operand++) {
        uint64_t number = GUINT64_TO_LE(number_of(g_strstrip(*operand), symbols));
        g_byte_array_append(image, (const guint8 *)&number, MIN(size, sizeof number));
    }
}

static void append_section(char **lines, const char *name, struct debug_sections *sections)
{
    bool is_inside = false;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(g_strstrip(*line), ".section"))
            is_inside = g_str_has_suffix(*line, name);
        else if (is_inside)
            append_line(*line, sections->image, sections->symbols);
    }
}

static void write_header(GByteArray *image, const Elf64_Shdr *headers)
{
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_version = EV_CURRENT,
        .e_shoff = sizeof header,
        .e_shentsize = sizeof *headers,
        .e_shnum = SECTION_COUNT,
        .e_shstrndx = SECTION_COUNT - 1,
    };
    memcpy(image->data, &header, sizeof header);
    memcpy(image->data + sizeof header, headers, SECTION_COUNT * sizeof *headers);
}

struct debug_sections debug_sections_read(const char *ptx)
{
    struct debug_sections sections = {.symbols = g_ptr_array_new_with_free_func(g_free),
                                      .image = g_byte_array_new()};
    g_auto(GStrv) lines = g_strsplit(strstr(ptx, ".section") ?: "", "\n", -1);
    g_autoptr(GString) names = g_string_new_len("", 1);
    Elf64_Shdr headers[SECTION_COUNT] = {0};
    g_byte_array_set_size(sections.image, sizeof(Elf64_Ehdr) + sizeof headers);

    for (size_t i = 0; i < G_N_ELEMENTS(section_names); i++) {
        Elf64_Shdr *header = &headers[1 + i];
        *header = (Elf64_Shdr){names->len, SHT_PROGBITS, .sh_offset = sections.image->len};
        g_string_append_len(names, section_names[i], (gssize)strlen(section_names[i]) + 1);
        append_section(lines, section_names[i], &sections);
        header->sh_size = sections.image->len - header->sh_offset;
    }
    headers[SECTION_COUNT - 1] =
        (Elf64_Shdr){0, SHT_STRTAB, .sh_offset = sections.image->len, .sh_size = names->len};
    g_byte_array_append(sections.image, (const guint8 *)names->str, names->len);
    write_header(sections.image, headers);

    elf_version(EV_CURRENT);
    sections.elf = elf_memory((char *)sections.image->data, sections.image->len);
    sections.dwarf = sections.elf ? dwarf_begin_elf(sections.elf, DWARF_C_READ, NULL) : NULL;
    return sections;
}

void debug_sections_clear(struct debug_sections *sections)
{
    dwarf_end(sections->dwarf);
    elf_end(sections->elf);
    g_byte_array_unref(sections->image);
    g_ptr_array_unref(sections->symbols);
}

const char *debug_symbol(const struct debug_sections *sections, uint64_t address)
{
    return address - 1 < sections->symbols->len ? sections->symbols->pdata[address - 1] : NULL;
}
