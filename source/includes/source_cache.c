#include "source/includes/source_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/journal/record.h"

enum {
    LARGEST_ORIGIN = 64 << 20,
    LARGEST_FOLDER = 256 << 20,
};

static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

/* By the rules of path_of_home(), which needs GLib. */
static bool folder_path(char path[PATH_MAX])
{
    int length = PATH_MAX;
    if (setting("CRASHTOOL_HOME"))
        length = snprintf(path, PATH_MAX, "%s/sources", setting("CRASHTOOL_HOME"));
    else if (setting("XDG_DATA_HOME"))
        length = snprintf(path, PATH_MAX, "%s/crashtool/sources", setting("XDG_DATA_HOME"));
    else if (setting("HOME"))
        length = snprintf(path, PATH_MAX, "%s/.local/share/crashtool/sources", setting("HOME"));
    return length < PATH_MAX;
}

static bool entry_path(const char *folder, struct slice binary, char path[PATH_MAX])
{
    uint64_t hash = journal_hash(0, binary.bytes, binary.size);
    return snprintf(path, PATH_MAX, "%s/%016" PRIx64 "-%zu", folder, hash, binary.size) < PATH_MAX;
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

/* False where the folder is small enough as it is. */
static bool remove_oldest(DIR *folder)
{
    char oldest[NAME_MAX + 1] = "";
    time_t oldest_time = 0;
    size_t total = 0;

    rewinddir(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (fstatat(dirfd(folder), entry->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode))
            continue;

        total += status.st_size;
        if (!*oldest || status.st_mtime < oldest_time) {
            snprintf(oldest, sizeof oldest, "%s", entry->d_name);
            oldest_time = status.st_mtime;
        }
    }
    return total > LARGEST_FOLDER && unlinkat(dirfd(folder), oldest, 0) == 0;
}

static void prune(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;

    while (remove_oldest(folder))
        continue;
    closedir(folder);
}

static void write_entry(const char *path, struct slice origin)
{
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= PATH_MAX)
        return;

    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return;

    bool written = write(descriptor, origin.bytes, origin.size) == (ssize_t)origin.size;
    if (close(descriptor) != 0 || !written || rename(temporary, path) != 0)
        unlink(temporary);
}

void source_cache_put(struct slice binary, struct slice origin)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    struct rlimit limit;
    if (origin.size > LARGEST_ORIGIN || !folder_path(folder) || !entry_path(folder, binary, path))
        return;

    /* A write past the application's limit would kill it. */
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || origin.size > limit.rlim_cur)
        return;

    make_folders(folder);
    write_entry(path, origin);
    prune(folder);
}

bool source_cache_get(struct slice binary, struct pack *origin)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    return folder_path(folder) && entry_path(folder, binary, path) &&
           pack_append_file(origin, path, LARGEST_ORIGIN);
}
