#include "collector/handler/source_files/source_files.h"

#include <dirent.h>
#include <sys/stat.h>

#include "collector/handler/source_files/folders.h"
#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/model/program.h"
#include "source/text/language.h"
#include "source/text/line_match.h"

/* The application waits meanwhile, and it may run in a folder with millions of files. */
enum {
    ENTRIES_PER_FOLDER = 5000, /* with all below it */
    MOST_ENTRIES = 30000,
    LARGEST_FILE = 2 << 20,
    MOST_BYTES = 16 << 20,
    MOST_HEADERS = 200,
    MOST_PROGRAMS = 64, /* the latest */
};

struct sought {
    uint32_t program;
    struct code_lines lines;
    struct file_matches matches;
};

struct search {
    const struct report *report;
    LIST_OF(struct sought) programs;
    struct string_list headers; /* that have been seen */
    GHashTable *visited;        /* folders, by device and inode */
    int entries;
    size_t bytes;
};

/* Even opening a pipe or a device has effects. */
static GBytes *read_plain_file(const char *path)
{
    GBytes *contents = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        error_free(file_read(path, LARGEST_FILE, &contents));
    return contents;
}

static void try_file(struct search *search, const char *path)
{
    g_autoptr(GBytes) contents = search->bytes < MOST_BYTES ? read_plain_file(path) : NULL;
    if (!contents)
        return;

    search->bytes += g_bytes_get_size(contents);
    SCOPED(code_lines) lines = code_lines_of(g_bytes_get_data(contents, NULL) ?: "");
    FOR_EACH (sought, search->programs)
        file_matches_add(&sought->matches, &sought->lines, &lines, path);
}

static bool is_first_visit(struct search *search, const char *folder)
{
    struct stat status;
    return stat(folder, &status) == 0 &&
           g_hash_table_add(search->visited, g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev,
                                                             (uintmax_t)status.st_ino));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Drivers and bindings keep copies of whole programs in their caches. */
static bool may_hold_originals(const char *folder_name)
{
    return *folder_name != '.' && !strcasestr(folder_name, "cache") &&
           !g_str_has_prefix(folder_name, "crashtool-");
}

static void read_folder(struct search *search, const char *path, int last_entry,
                        struct string_list *pending)
{
    DIR *folder = is_first_visit(search, path) ? opendir(path) : NULL;
    if (!folder)
        return;

    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);

    for (const struct dirent *entry; search->entries < last_entry && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        search->entries++;
        if (has_source_suffix(search->report, name))
            g_ptr_array_add(sources, g_build_filename(path, name, NULL));
        else if (has_header_suffix(name))
            *list_add(&search->headers) = g_build_filename(path, name, NULL);
        else if (entry->d_type != DT_REG && may_hold_originals(name))
            *list_add(pending) = g_build_filename(path, name, NULL);
    }
    closedir(folder);

    g_ptr_array_sort(sources, compare_names);
    for (unsigned i = 0; i < sources->len; i++)
        try_file(search, sources->pdata[i]);
}

/* The nearest folders come first. */
static void search_below(struct search *search, const char *top)
{
    SCOPED(string_list) pending = {0};
    string_list_add(&pending, "%s", top);
    int last_entry = MIN(search->entries + ENTRIES_PER_FOLDER, MOST_ENTRIES);
    for (size_t i = 0; i < pending.count && search->entries < last_entry; i++)
        read_folder(search, pending.items[i], last_entry, &pending);
}

/* Most are the host's own, so they are read only where a program is known to come from files. */
static void try_headers(struct search *search)
{
    bool has_files = false;
    FOR_EACH (sought, search->programs)
        has_files |= sought->matches.count > 0;
    for (size_t i = 0; has_files && i < MIN(search->headers.count, MOST_HEADERS); i++)
        try_file(search, search->headers.items[i]);
}

static void list_programs(struct search *search)
{
    const struct trace *trace = search->report->trace;
    for (size_t i = trace->calls.count; i-- > 0 && search->programs.count < MOST_PROGRAMS;) {
        const struct call *call = trace->calls.items[i];
        const struct value *strings = call_value(call, MEANS_SOURCES);
        if (strings->kind != VALUE_LIST || !call->result.object)
            continue;

        g_autofree char *text = source_join_strings(strings);
        *list_add(&search->programs) =
            (struct sought){call->result.object, code_lines_of(text), {0}};
    }
}

static void find_excerpts(struct report *report, const struct string_list *folders)
{
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct search search = {report, .visited = visited};
    list_programs(&search);
    /* The user's caches count as seen, whatever their folder is called. */
    is_first_visit(&search, g_get_user_cache_dir());
    for (size_t i = 0; search.programs.count > 0 && i < folders->count; i++)
        search_below(&search, folders->items[i]);
    try_headers(&search);

    FOR_EACH (sought, search.programs) {
        file_matches_apply(&sought->matches, &sought->lines, report->trace, sought->program);
        file_matches_clear(&sought->matches);
        code_lines_clear(&sought->lines);
    }
    g_free(search.programs.items);
    string_list_clear(&search.headers);
}

/* ---- Modules */

/* A module may have been compiled elsewhere, so its file is sought by its last name too. */
static GBytes *find_module_file(const struct report *report, GBytes *module, const char *path,
                                const struct string_list *folders)
{
    const struct api_source *language = api_sources[trace_api(report->trace)];
    for (size_t i = 0; i <= folders->count; i++) {
        g_autofree char *place =
            i == 0 ? g_strdup(path)
                   : g_build_filename(folders->items[i - 1], path_last_name(path), NULL);
        g_autoptr(GBytes) text = read_plain_file(place);
        if (text && language->module_was_made_from(module, text))
            return g_steal_pointer(&text);
    }
    return NULL;
}

static void add_module_files(struct report *report, const struct call *maker,
                             const struct string_list *folders)
{
    GBytes *module = call_value(maker, MEANS_BINARY)->bytes;
    SCOPED(string_list) paths = api_sources[call_api(maker)->api]->module_files(module);
    FOR_EACH (path, paths) {
        bool is_source = has_source_suffix(report, *path) || has_header_suffix(*path);
        GBytes *text = is_source ? find_module_file(report, module, *path, folders) : NULL;
        if (text)
            *list_add(&report->trace->headers) =
                (struct header){maker->result.object, NULL, g_strdup(""), g_strdup(*path), text};
    }
}

static bool has_programs(const struct trace *trace)
{
    FOR_EACH (object, trace->objects) {
        if (object->kind == OBJECT_PROGRAM)
            return true;
    }
    return false;
}

void source_files_find(struct report *report, int process)
{
    if (!has_programs(report->trace))
        return;

    SCOPED(string_list) folders = source_folders(report, process);
    find_excerpts(report, &folders);
    FOR_EACH (call, report->trace->calls) {
        if (call_value(*call, MEANS_BINARY)->kind == VALUE_BYTES && (*call)->result.object &&
            api_sources[call_api(*call)->api]->module_files)
            add_module_files(report, *call, &folders);
    }
}
