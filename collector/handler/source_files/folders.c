#include "collector/handler/source_files/folders.h"

#include <limits.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/report/frames.h"
#include "source/text/language.h"

enum {
    MOST_FOLDERS = 48,
    LARGEST_LIST = 2 << 20, /* of arguments or variables */
    LARGEST_EXECUTABLE = 32 << 20,
};

struct search {
    const struct report *report;
    char *process; /* its folder in /proc */
    char *working; /* its working folder */
    struct string_list folders;
};

bool has_source_suffix(const struct report *report, const char *name)
{
    for (const char *const *suffix = api_sources[trace_api(report->trace)]->suffixes; *suffix;
         suffix++) {
        if (g_str_has_suffix(name, *suffix))
            return true;
    }
    return false;
}

bool has_header_suffix(const char *name)
{
    return g_str_has_suffix(name, ".h") || g_str_has_suffix(name, ".inc");
}

/* These hold the files of many programs, or none. */
static bool is_the_systems(const char *folder)
{
    return g_regex_match_simple("^/((usr(/local)?/?)?(s?bin|lib[^/]*(/[^/]*-linux-[^/"
                                "]*)?|share|include)?|(proc|sys|dev|etc|run)(/.*)?)$",
                                folder, G_REGEX_RAW, 0);
}

static void add_folder(struct search *search, const char *path)
{
    g_autofree char *folder = g_canonicalize_filename(path, search->working);
    if (search->folders.count < MOST_FOLDERS && !string_list_has(&search->folders, folder) &&
        g_file_test(folder, G_FILE_TEST_IS_DIR) && !is_the_systems(folder))
        string_list_add(&search->folders, "%s", folder);
}

static void add_folder_of(struct search *search, const char *file)
{
    g_autofree char *folder = g_path_get_dirname(file);
    add_folder(search, folder);
}

/* ---- Paths that the application was given, or has in it */

typedef void string_reader(struct search *search, const char *string);

static void read_strings(struct search *search, const char *path, size_t limit, string_reader *read)
{
    g_autoptr(GBytes) contents = NULL;
    AUTO(error) error = file_read(path, limit, &contents);
    size_t size = 0;
    const char *data = error ? NULL : g_bytes_get_data(contents, &size);
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = strlen(data + at);
        if (length > 1 && length < PATH_MAX)
            read(search, data + at);
    }
}

/* A path may follow the name of an option. */
static void read_argument(struct search *search, const char *argument)
{
    g_auto(GStrv) words = g_strsplit_set(argument, "=:,", -1);
    for (char **word = words; *word; word++) {
        if (has_source_suffix(search->report, *word))
            add_folder_of(search, *word);
        else if (**word)
            add_folder(search, *word);
    }
}

static void read_variable(struct search *search, const char *variable)
{
    if (g_pattern_match_simple("*KERNEL*=*", variable))
        read_argument(search, strchr(variable, '=') + 1);
}

static void read_constant(struct search *search, const char *text)
{
    if (!(g_str_has_prefix(text, "../") || *text == '/') || !g_str_is_ascii(text) ||
        !strchr(text + 1, '/'))
        return;

    g_autofree char *start = g_strndup(text, strcspn(text, "%"));
    bool is_file = has_source_suffix(search->report, text) || has_header_suffix(text);
    g_autofree char *folder = is_file ? g_path_get_dirname(start) : g_strdup(start);
    g_autofree char *beside = g_path_get_dirname(search->report->application.executable);
    g_autofree char *from_executable = g_canonicalize_filename(folder, beside);
    add_folder(search, folder);
    add_folder(search, from_executable);
}

static void read_list(struct search *search, const char *name, string_reader *read)
{
    g_autofree char *path = g_build_filename(search->process, name, NULL);
    read_strings(search, path, LARGEST_LIST, read);
}

/* ---- Where its code lies */

static bool is_package(const char *folder)
{
    g_autofree char *mark = g_build_filename(folder, "__init__.py", NULL);
    return strcmp(folder, "/") != 0 && g_file_test(mark, G_FILE_TEST_EXISTS);
}

/* A package keeps its data anywhere below its top. */
static void add_package_of(struct search *search, const char *file)
{
    g_autofree char *path = g_canonicalize_filename(file, search->working);
    g_autofree char *folder = g_path_get_dirname(path);
    while (is_package(folder)) {
        g_autofree char *parent = g_path_get_dirname(folder);
        if (!is_package(parent))
            break;
        g_free(folder);
        folder = g_steal_pointer(&parent);
    }
    add_folder(search, folder);
}

/* PREFIX/bin/NAME and PREFIX/lib/libNAME.so keep theirs in PREFIX/share/NAME. */
static void add_data_of(struct search *search, const char *module)
{
    add_folder_of(search, module);

    const char *name = path_last_name(module);
    name += g_str_has_prefix(name, "lib") ? strlen("lib") : 0;
    const char *below = g_strrstr(module, "/bin/") ?: strstr(module, "/lib");
    if (!below)
        return;

    g_autofree char *data = g_strdup_printf("%.*s/share/%.*s", (int)(below - module), module,
                                            (int)strcspn(name, "."), name);
    add_folder(search, data);
}

static void add_folders_of_code(struct search *search, const struct stack *site)
{
    FOR_EACH (frame, site->python_frames) {
        if (frame->file && *frame->file != '<' && frame_owner(frame) != OWNER_INTERPRETER)
            add_package_of(search, frame->file);
    }
    FOR_EACH (frame, site->frames) {
        if (site->python_frames.count > 0 || frame_owner(frame) != OWNER_APPLICATION)
            continue;
        if (frame->file && g_path_is_absolute(frame->file))
            add_folder_of(search, frame->file);
        if (frame->module)
            add_data_of(search, frame->module);
    }
}

struct string_list source_folders(const struct report *report, int process)
{
    g_autofree char *in_proc =
        process ? g_strdup_printf("/proc/%d", process) : g_strdup("/proc/self");
    g_autofree char *link = g_build_filename(in_proc, "cwd", NULL);
    g_autofree char *working = g_file_read_link(link, NULL) ?: g_get_current_dir();
    struct search search = {report, in_proc, working, {0}};

    read_list(&search, "cmdline", read_argument);
    read_list(&search, "environ", read_variable);
    add_folder(&search, working);

    bool is_python = false;
    FOR_EACH (site, report->trace->sites) {
        add_folders_of_code(&search, site);
        is_python |= site->python_frames.count > 0;
    }
    if (!is_python && report->application.executable) {
        add_data_of(&search, report->application.executable);
        read_strings(&search, report->application.executable, LARGEST_EXECUTABLE, read_constant);
    }
    return search.folders;
}
