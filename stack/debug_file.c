#include "stack/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>

#include "core/base/files.h"
#include "stack/scopes.h"

enum {
    /* In digits. The shortest hash that a linker offers has 64 bits. */
    SHORTEST_BUILD_ID = 16,
    LONGEST_BUILD_ID = 128,
};

char *build_id_text(const void *bytes, ssize_t size)
{
    GString *text = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", ((const uint8_t *)bytes)[i]);
    return g_string_free(text, size <= 0);
}

bool build_id_is_valid(const char *text)
{
    size_t length = text ? strspn(text, "0123456789abcdef") : 0;
    return length >= SHORTEST_BUILD_ID && length <= LONGEST_BUILD_ID && !text[length];
}

/* ---- What a file holds */

static char *build_id_of(Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    return build_id_text(bytes, size);
}

static Elf_Scn *find_section(Elf *elf, const char *wanted)
{
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), wanted) == 0)
            return section;
    }
    return NULL;
}

/* The section holds a path, and after it the build id. */
static char *supplement_of(Elf *elf)
{
    Elf_Scn *section = find_section(elf, ".gnu_debugaltlink");
    Elf_Data *link = section ? elf_getdata(section, NULL) : NULL;
    if (!link || !link->d_buf)
        return NULL;

    size_t start = MIN(strnlen(link->d_buf, link->d_size) + 1, link->d_size);
    return build_id_text((char *)link->d_buf + start, (ssize_t)(link->d_size - start));
}

/* A supplement may hold nothing but strings. */
static bool has_dwarf(Elf *elf)
{
    return find_section(elf, ".debug_info") || find_section(elf, ".zdebug_info") ||
           find_section(elf, ".debug_str");
}

struct debug_facts debug_facts_read(const char *path)
{
    elf_version(EV_CURRENT);
    AUTO_FD descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf *elf = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ, NULL);

    struct debug_facts facts = {0};
    if (elf_kind(elf) == ELF_K_ELF && (has_dwarf(elf) || find_section(elf, ".symtab")))
        facts = (struct debug_facts){build_id_of(elf), has_dwarf(elf), supplement_of(elf)};
    elf_end(elf);
    return facts;
}

void debug_facts_clear(struct debug_facts *facts)
{
    g_free(facts->build_id);
    g_free(facts->supplement);
}

/* ---- Reading one */

struct debug_file {
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf_Addr start;
    Dwarf_Addr end;
    int supplement_descriptor;
    Dwarf *supplement;
    char *problem;
};

/* libdw's own search would ask the servers in DEBUGINFOD_URLS. */
static int find_nothing(Dwfl_Module *module G_GNUC_UNUSED, void **context G_GNUC_UNUSED,
                        const char *name G_GNUC_UNUSED, Dwarf_Addr start G_GNUC_UNUSED,
                        const char *path G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                        GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
    return -1;
}

/* Left to itself, libdw would take any file at the supplement's path, of whatever build. */
static char *join_supplement(struct debug_file *file, Dwarf *dwarf, const char *path)
{
    g_autofree char *wanted = supplement_of(dwarf_getelf(dwarf));
    if (!wanted)
        return NULL;

    file->supplement_descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    file->supplement = dwarf_begin(file->supplement_descriptor, DWARF_C_READ);
    g_autofree char *found = build_id_of(dwarf_getelf(file->supplement));
    if (g_strcmp0(found, wanted) != 0)
        return g_strdup_printf("it needs the file that dwz made, with the build id %s", wanted);

    dwarf_setalt(dwarf, file->supplement);
    return NULL;
}

/* Gives the problem, or NULL. */
static char *load_dwarf(struct debug_file *file, Elf *elf, const char *supplement)
{
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = dwfl_module_getdwarf(file->module, &bias);
    if (dwarf && dwfl_module_nextcu(file->module, NULL, &bias))
        return join_supplement(file, dwarf, supplement);
    if (!has_dwarf(elf))
        return NULL;
    return g_strdup_printf("its DWARF is damaged, or compressed in a way that elfutils %s lacks",
                           dwfl_version(file->session));
}

struct error *debug_file_open(const char *path, const char *build_id, const char *supplement,
                              struct debug_file **opened)
{
    static const Dwfl_Callbacks finders = {.find_debuginfo = find_nothing};

    AUTO(debug_file) file = g_new0(struct debug_file, 1);
    file->supplement_descriptor = -1;
    file->session = dwfl_begin(&finders);
    file->module = dwfl_report_elf(file->session, path, path, -1, 0, true);
    if (!file->module)
        return error_new(ERROR_INVALID, "cannot read %s: %s", path, dwfl_errmsg(-1));
    dwfl_report_end(file->session, NULL, NULL);
    dwfl_module_info(file->module, NULL, &file->start, &file->end, NULL, NULL, NULL, NULL);

    GElf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(file->module, &bias);
    g_autofree char *found = build_id_of(elf);
    if (g_strcmp0(found, build_id) != 0)
        return error_new(ERROR_INVALID, "%s is no longer of the build %s", path, build_id);

    file->problem = load_dwarf(file, elf, supplement);
    *opened = g_steal_pointer(&file);
    return NULL;
}

void debug_file_free(struct debug_file *file)
{
    if (!file)
        return;

    dwfl_end(file->session);
    dwarf_end(file->supplement);
    descriptor_close(&file->supplement_descriptor);
    g_free(file->problem);
    g_free(file);
}

const char *debug_file_problem(const struct debug_file *file)
{
    return file->problem;
}

void debug_file_add_frames(struct debug_file *file, uint64_t offset, struct stack *stack)
{
    Dwfl_Module *module = offset < file->end - file->start ? file->module : NULL;
    struct scopes scopes = {.module = module, .address = file->start + offset};
    if (!file->problem)
        scopes_find(&scopes, module, file->start + offset);

    for (size_t level = MAX(scopes.count, 1); level-- > 0;) {
        struct frame *frame = list_add(&stack->frames);
        frame->inlined = level > 0;
        scopes_describe(&scopes, level, frame);
    }
}
