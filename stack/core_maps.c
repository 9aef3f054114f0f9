#include "stack/core_maps.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "stack/maps.h"

enum {
    /* It holds the headers and the build id, and cores keep it for that reason. */
    FIRST_PAGE = 1024,
    MOST_NAMED = 6,
};

static bool read_first_page(const char *path, char *page)
{
    struct stat status;
    bool is_plain = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    AUTO_FD file = is_plain ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return read(file, page, FIRST_PAGE) > 0 && core_file_has_magic(page, FIRST_PAGE);
}

/* Stripping a program changes where its ELF header says that the sections are. */
static bool is_same_file(const struct core_file *core, const struct core_segment *first,
                         const char *path)
{
    char here[FIRST_PAGE] = "";
    char there[FIRST_PAGE];
    size_t skipped = sizeof(Elf64_Ehdr);
    return read_first_page(path, here) &&
           (!core_read(core, first->start, there, sizeof there) ||
            memcmp(here + skipped, there + skipped, FIRST_PAGE - skipped) == 0);
}

static bool is_code_file(const struct core_file *core, const struct core_segment *first)
{
    char magic[SELFMAG];
    return core_read(core, first->start, magic, sizeof magic) &&
           core_file_has_magic(magic, sizeof magic);
}

static void add_line(GString *text, const struct core_segment *segment, const char *path,
                     bool is_missing)
{
    g_autofree char *one_line = g_strdelimit(g_strdup(path), "\n", '?');
    bool needs_mark = is_missing && !g_str_has_suffix(path, DELETED_MARK);
    g_string_append_printf(text, "%" PRIx64 "-%" PRIx64 " r%c%cp %" PRIx64 " 0:0 0 %s%s\n",
                           segment->start, segment->end, segment->flags & PF_W ? 'w' : '-',
                           segment->flags & PF_X ? 'x' : '-', segment->offset, one_line,
                           needs_mark ? DELETED_MARK : "");
}

static void note_missing(struct core_maps *maps, const struct string_list *missing, size_t count,
                         bool has_executable)
{
    if (!has_executable && maps->executable)
        string_list_add(&maps->notes,
                        "%s is not here, or has changed, so its frames have no names: import the "
                        "core with --executable.",
                        maps->executable);
    if (count == 0)
        return;

    g_autofree char *names = string_list_in_prose(missing);
    string_list_add(&maps->notes,
                    "Backtraces lack names in, and may end at, the libraries that are not here or "
                    "have changed (%zu), such as %s.",
                    count, names);
}

struct error *core_maps_find(const struct core_file *core, const char *executable,
                             struct core_maps *maps)
{
    const struct core_segment *entry = core_segment_at(core, core->entry);
    SCOPED(core_maps) found = {.executable = entry ? g_strdup(entry->path) : NULL};
    g_autofree char *given = executable ? g_canonicalize_filename(executable, NULL) : NULL;
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) text = g_string_new(NULL);
    SCOPED(string_list) missing = {0};
    size_t missing_count = 0;

    FOR_EACH (segment, core->segments) {
        bool is_program = segment->path && g_strcmp0(segment->path, found.executable) == 0;
        const char *path = is_program && given ? given : segment->path;
        bool starts_file = path && segment->offset == 0;

        if (starts_file && is_same_file(core, segment, path))
            g_hash_table_add(present, segment->path);
        else if (starts_file && !is_program && is_code_file(core, segment) &&
                 missing_count++ < MOST_NAMED)
            string_list_add(&missing, "%s", path_last_name(path));

        add_line(text, segment,
                 path
                     ?: segment->start == core->vdso ? "[vdso]"
                                                     : "",
                 path && !g_hash_table_contains(present, segment->path));
    }

    bool has_executable = found.executable && g_hash_table_contains(present, found.executable);
    if (given && !has_executable)
        return error_new(ERROR_INVALID, "%s is not the build of %s that left this core file",
                         executable, found.executable ?: "the program");

    note_missing(&found, &missing, missing_count, has_executable);
    if (core->is_cut_short)
        string_list_add(&found.notes, "The core file is cut short, so some memory is missing.");
    found.text = g_string_free(g_steal_pointer(&text), FALSE);
    *maps = TAKE(found);
    return NULL;
}

void core_maps_clear(struct core_maps *maps)
{
    g_free(maps->text);
    g_free(maps->executable);
    string_list_clear(&maps->notes);
}
