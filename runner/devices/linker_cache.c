#include "runner/devices/linker_cache.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/journal/processor.h"

#define ARROW " => "

struct linker_cache {
    struct string_list paths;
    struct string_list folders;
};

/* Its lines are "libamdocl64.so (libc6,x86-64) => /opt/rocm/lib/libamdocl64.so". */
static void *read_cache(G_GNUC_UNUSED void *unused)
{
    static struct linker_cache cache;
    char *command[] = {"/sbin/ldconfig", "-p", NULL};
    g_autofree char *listing = NULL;
    g_spawn_sync(NULL, command, NULL, G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES, NULL,
                 NULL, &listing, NULL, NULL, NULL);

    g_auto(GStrv) lines = g_strsplit(listing ?: "", "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *arrow = strstr(*line, ARROW "/");
        if (!arrow)
            continue;

        g_autofree char *folder = g_path_get_dirname(arrow + strlen(ARROW));
        string_list_add(&cache.paths, "%s", arrow + strlen(ARROW));
        if (!string_list_has(&cache.folders, folder))
            string_list_add(&cache.folders, "%s", folder);
    }
    return &cache;
}

static const struct linker_cache *linker_cache(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, read_cache, NULL);
}

static bool is_for_this_processor(const char *path)
{
    Elf64_Ehdr header;
    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC);
    return file >= 0 && read(file, &header, sizeof header) == sizeof header &&
           header.e_machine == PROCESSOR_ELF_MACHINE;
}

const char *linker_cache_find(const char *name)
{
    FOR_EACH (path, linker_cache()->paths) {
        if (strcmp(path_last_name(*path), name) == 0 && is_for_this_processor(*path))
            return *path;
    }
    return NULL;
}

const struct string_list *linker_cache_folders(void)
{
    return &linker_cache()->folders;
}
