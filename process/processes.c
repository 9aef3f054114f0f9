#include "process/processes.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/files.h"

/* Fields of /proc/PID/stat, counted from the one after the state. */
enum {
    STAT_PARENT = 0,
    STAT_USER_TIME = 10,
    STAT_SYSTEM_TIME = 11,
    STAT_THREADS = 16,
    STAT_RESIDENT_PAGES = 20,
    STAT_FIELDS,
    STAT_SIZE = 1024,
};

static bool read_stat(const char *path, struct process *process)
{
    char text[STAT_SIZE] = "";
    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || read(file, text, sizeof text - 1) <= 0)
        return false;

    /* The name before it may hold anything, brackets too. */
    char *cursor = strrchr(text, ')');
    if (!cursor || strlen(cursor) < strlen(") R "))
        return false;

    process->id = (pid_t)strtol(text, NULL, 10);
    process->state = cursor[strlen(") ")];
    cursor += strlen(") R ");

    uint64_t fields[STAT_FIELDS];
    for (int i = 0; i < STAT_FIELDS; i++)
        fields[i] = strtoull(cursor, &cursor, 10);

    process->parent = (pid_t)fields[STAT_PARENT];
    process->cpu_seconds =
        (double)(fields[STAT_USER_TIME] + fields[STAT_SYSTEM_TIME]) / (double)sysconf(_SC_CLK_TCK);
    process->threads = fields[STAT_THREADS];
    process->resident_bytes = fields[STAT_RESIDENT_PAGES] * getpagesize();
    return true;
}

bool process_read(pid_t id, struct process *process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", id);
    return read_stat(path, process);
}

/* The processes or threads that a folder of /proc lists. */
static struct process_list read_folder(const char *path)
{
    struct process_list found = {0};
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        struct process process;
        g_autofree char *stat_path = g_build_filename(path, name, "stat", NULL);
        if (g_ascii_isdigit(name[0]) && read_stat(stat_path, &process))
            *list_add(&found) = process;
    }
    return found;
}

struct process_list process_family(pid_t root)
{
    SCOPED(process_list) all = read_folder("/proc");
    struct process_list family = {0};
    FOR_EACH (process, all) {
        if (process->id == root)
            *list_add(&family) = *process;
    }

    for (size_t i = 0; i < family.count && family.count < all.count; i++) {
        FOR_EACH (process, all) {
            if (process->parent == family.items[i].id)
                *list_add(&family) = *process;
        }
    }
    return family;
}

static bool has_setting(pid_t id, const char *setting)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/environ", id);
    g_autofree char *settings = NULL;
    size_t size = 0;
    g_file_get_contents(path, &settings, &size, NULL);

    for (size_t at = 0; at < size; at += strlen(settings + at) + 1) {
        if (strcmp(settings + at, setting) == 0)
            return true;
    }
    return false;
}

struct process_list processes_with_setting(const char *setting)
{
    SCOPED(process_list) all = read_folder("/proc");
    struct process_list found = {0};
    FOR_EACH (process, all) {
        if (has_setting(process->id, setting))
            *list_add(&found) = *process;
    }
    return found;
}

void process_list_clear(struct process_list *processes)
{
    g_free(processes->items);
    *processes = (struct process_list){0};
}

bool process_is_busy(pid_t id, pid_t except)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", id);
    SCOPED(process_list) threads = read_folder(path);
    FOR_EACH (thread, threads) {
        if (thread->id != except && (thread->state == 'R' || thread->state == 'D'))
            return true;
    }
    return false;
}
