#include "api/cuda/decode/line_files.h"

#include <elfutils/libdw.h>

#include "api/cuda/binary/module_code.h"
#include "api/cuda/table/calls.h"
#include "core/base/files.h"

enum {
    MOST_FILES = 16,
    LARGEST_FILE = 1 << 20,
};

static void list_from_ptx(const char *ptx, struct string_list *paths)
{
    g_autoptr(GRegex) directive = g_regex_new("^\\s*\\.file\\s+\\d+\\s+\"([^\"]+)\"",
                                              G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(directive, ptx, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        *list_add(paths) = g_match_info_fetch(match, 1);
}

static void list_from_cubin(GBytes *image, struct string_list *paths)
{
    g_autofree char *copy = g_memdup2(g_bytes_get_data(image, NULL), g_bytes_get_size(image));
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(copy, g_bytes_get_size(image));
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;

    Dwarf_CU *unit = NULL;
    Dwarf_Files *files;
    size_t count;
    for (Dwarf_Off at = 0;
         dwarf && dwarf_next_lines(dwarf, at, &at, &unit, &files, &count, NULL, NULL) == 0;) {
        for (size_t i = 0; i < count; i++)
            string_list_add(paths, "%s", dwarf_filesrc(files, i, NULL, NULL) ?: "");
    }
    dwarf_end(dwarf);
    elf_end(elf);
}

/* A toolkit's headers would crowd out the user's own files. */
static bool is_users_source(const char *path)
{
    return g_regex_match_simple("\\.(cu|cuh|h|hpp|hxx|c|cc|cpp|inl|py)$", path, G_REGEX_RAW, 0) &&
           !g_regex_match_simple(
               "^/usr/include/|/targets/[^/]+/include/|/cuda[^/]*/(bin/../)?include/", path,
               G_REGEX_RAW, 0);
}

static void add_file(struct reading *reading, uint32_t module, const char *path)
{
    g_autofree char *folder = JOURNAL_TEXT(reading->file->journal->crash.folder);
    g_autofree char *whole =
        g_canonicalize_filename(path, folder && g_path_is_absolute(folder) ? folder : "/");
    GBytes *text = NULL;
    AUTO(error) unread =
        g_file_test(whole, G_FILE_TEST_IS_REGULAR) ? file_read(whole, LARGEST_FILE, &text) : NULL;
    if (text)
        *list_add(&reading->trace->headers) =
            (struct header){module, NULL, g_strdup(path), g_strdup(path), text};
}

void line_files_add(struct reading *reading, const struct call *load)
{
    GBytes *image = load->arguments[cuModuleLoadData_image].bytes;
    g_autofree char *ptx = module_ptx(load);
    SCOPED(string_list) paths = {0};
    if (ptx)
        list_from_ptx(ptx, &paths);
    else
        list_from_cubin(image, &paths);

    SCOPED(string_list) added = {0};
    FOR_EACH (path, paths) {
        if (added.count < MOST_FILES && is_users_source(*path) && !string_list_has(&added, *path)) {
            string_list_add(&added, "%s", *path);
            add_file(reading, load->result.object, *path);
        }
    }
}
