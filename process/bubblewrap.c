#include "process/bubblewrap.h"

#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/paths.h"
#include "process/processes.h"

#define TEMPORARY_SIZE "268435456"
#define COVER_SIZE "4096" /* a tmpfs with no size may take half of the memory */
#define PRLIMIT "/usr/bin/prlimit"

enum {
    DISK_BLOCK = 512,
    LEAST_FILE_COST = 4096,
};

/* Programs, libraries and what finds them; of /etc and /sys, nothing about people or networks. */
static const char *const system_paths[] = {
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/gdb",
    "/etc/terminfo",
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
};

static void add_words(struct string_list *words, ...) G_GNUC_NULL_TERMINATED;

static void add_words(struct string_list *words, ...)
{
    va_list more;
    va_start(more, words);
    for (const char *word; (word = va_arg(more, const char *));)
        string_list_add(words, "%s", word);
    va_end(more);
}

static bool lies_in(const char *path, const char *folder)
{
    g_autofree char *real_path = realpath(path, NULL);
    g_autofree char *real_folder = realpath(folder, NULL);
    if (!real_path || !real_folder || !g_str_has_prefix(real_path, real_folder))
        return false;

    char next = real_path[strlen(real_folder)];
    return next == '/' || next == '\0' || strcmp(real_folder, "/") == 0;
}

/* Shows a path, but covers the private folders that happen to lie inside it. */
static void show(struct string_list *words, const char *path)
{
    add_words(words, "--ro-bind-try", path, path, NULL);

    g_autofree char *data = path_of_home();
    const char *private_folders[] = {data, g_get_home_dir()};
    g_autofree char *real_path = realpath(path, NULL);
    for (size_t i = 0; real_path && i < G_N_ELEMENTS(private_folders); i++) {
        g_autofree char *real_folder = realpath(private_folders[i], NULL);
        if (real_folder && lies_in(real_folder, real_path)) {
            g_autofree char *inside = g_build_filename(path, real_folder + strlen(real_path), NULL);
            add_words(words, "--size", COVER_SIZE, "--tmpfs", inside, NULL);
        }
    }
}

/* A link stays one: drivers find their files by paths such as /lib/../share. */
static void show_system_path(struct string_list *words, const char *path)
{
    g_autofree char *target = g_file_read_link(path, NULL);
    if (target && lies_in(path, "/usr"))
        add_words(words, "--symlink", target, path, NULL);
    else
        show(words, path);
}

struct string_list bubblewrap_words(const struct sandbox_job *job, const char *program)
{
    struct string_list words = {0};
    add_words(&words, "bwrap", "--unshare-all", "--cap-drop", "ALL", "--die-with-parent",
              "--new-session", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev", NULL);
    add_words(&words, "--seccomp", NULL);
    string_list_add(&words, "%zu", FIRST_PASSED_DESCRIPTOR + job->descriptor_count);
    add_words(&words, "--size", TEMPORARY_SIZE, "--tmpfs", "/dev/shm", NULL);
    add_words(&words, "--size", TEMPORARY_SIZE, "--tmpfs", "/tmp", NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++)
        show_system_path(&words, system_paths[i]);

    bool is_shown = lies_in(program, job->folder) || lies_in(program, "/usr");
    FOR_EACH (path, job->readable) {
        show(&words, *path);
        is_shown |= g_str_has_prefix(program, *path) && lies_in(program, *path) &&
                    g_file_test(program, G_FILE_TEST_IS_SYMLINK);
    }
    if (!is_shown)
        show(&words, program);
    FOR_EACH (node, job->device_nodes)
        add_words(&words, "--dev-bind-try", *node, *node, NULL);

    if (job->shared_folder)
        add_words(&words, "--bind", job->shared_folder, job->shared_folder, NULL);
    add_words(&words, "--bind", job->folder, job->folder, "--chdir", job->folder, NULL);
    add_words(&words, "--remount-ro", "/dev", "--remount-ro", "/", "--", NULL);

    /* Set outside, this limit would count all of the user's other processes too. */
    if (access(PRLIMIT, X_OK) == 0) {
        add_words(&words, PRLIMIT, NULL);
        string_list_add(&words, "--nproc=%d", 2 * SANDBOX_TASK_LIMIT);
        add_words(&words, "--", NULL);
    }
    return words;
}

uint64_t sandbox_memory_limit(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize() / 2;
}

static bool folders_are_too_large(char *const *folders)
{
    FTS *walk = fts_open(folders, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    if (!walk)
        return false;

    uint64_t size = 0;
    for (FTSENT *entry; size <= SANDBOX_FILE_LIMIT && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_NS && entry->fts_info != FTS_ERR)
            size += MAX(entry->fts_statp->st_blocks * DISK_BLOCK, LEAST_FILE_COST);
    }
    fts_close(walk);
    return size > SANDBOX_FILE_LIMIT;
}

/* The kernel's own limits hold for one process or file each, and none on processes for root. */
const char *sandbox_passed_limit(pid_t process, char *const *folders)
{
    uint64_t tasks = 0;
    uint64_t memory = 0;
    SCOPED(process_list) family = process_family(process);
    FOR_EACH (member, family) {
        tasks += member->threads;
        memory += member->resident_bytes;
    }

    if (tasks > SANDBOX_TASK_LIMIT)
        return "processes";
    if (memory > sandbox_memory_limit())
        return "memory";
    return folders_are_too_large(folders) ? "files" : NULL;
}
