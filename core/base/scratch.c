#include "core/base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

#include "core/base/files.h"

#define MACHINE_ID "/etc/machine-id"
#define BOOT_ID "/proc/sys/kernel/random/boot_id"

static char *digest_with_file(const char *text, const char *path)
{
    enum {
        DIGITS = 8
    };
    g_autofree char *contents = NULL;
    g_file_get_contents(path, &contents, NULL, NULL);

    g_autofree char *joined = g_strconcat(text, contents, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, joined, -1);
    return g_strndup(digest, DIGITS);
}

/* A folder is called crashtool-MACHINE-BOOT-XXXXXX. */
static char *machine_prefix(void)
{
    g_autofree char *machine = digest_with_file(g_get_host_name(), MACHINE_ID);
    return g_strdup_printf("crashtool-%s-", machine);
}

static char *boot_prefix(void)
{
    g_autofree char *machine = machine_prefix();
    g_autofree char *boot = digest_with_file("", BOOT_ID);
    return g_strdup_printf("%s%s-", machine, boot);
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Until it is locked, a new folder looks abandoned, and another process may remove it. */
static struct error *try_to_make(const char *prefix, struct scratch **scratch)
{
    g_autofree char *path = g_strdup_printf("%s/%sXXXXXX", g_get_tmp_dir(), prefix);
    if (!g_mkdtemp(path))
        return error_from_errno("cannot make a scratch folder in %s", g_get_tmp_dir());

    AUTO_FD lock = open_folder(path);
    if (lock < 0 && errno != ENOENT) {
        struct error *error = error_from_errno("cannot open %s", path);
        rmdir(path);
        return error;
    }

    /* Where the file system has no locks, nobody else gets one either, and so nobody removes it. */
    TEMP_FAILURE_RETRY(flock(lock, LOCK_SH));
    if (access(path, F_OK) != 0)
        return NULL;

    *scratch = g_new(struct scratch, 1);
    **scratch = (struct scratch){g_canonicalize_filename(path, NULL), lock};
    lock = -1;
    return NULL;
}

struct error *scratch_new(struct scratch **scratch)
{
    g_autofree char *prefix = boot_prefix();
    struct scratch *made = NULL;
    while (!made)
        TRY(try_to_make(prefix, &made));

    *scratch = made;
    return NULL;
}

void scratch_free(struct scratch *scratch)
{
    folder_remove(scratch->path);
    close(scratch->lock);
    g_free(scratch->path);
    g_free(scratch);
}

static bool is_older_than_boot(const struct stat *status)
{
    struct sysinfo system;
    return sysinfo(&system) == 0 && status->st_mtime < time(NULL) - system.uptime;
}

/* Other hosts do not see a folder's lock, so only that of this boot says anything. */
static void remove_if_abandoned(const char *path, bool is_of_this_boot,
                                void (*prepare)(const char *path))
{
    AUTO_FD folder = open_folder(path);
    struct stat status;
    if (folder < 0 || fstat(folder, &status) != 0 || status.st_uid != geteuid())
        return;
    if ((!is_of_this_boot && !is_older_than_boot(&status)) || flock(folder, LOCK_EX | LOCK_NB) != 0)
        return;

    prepare(path);
    folder_remove(path);
}

void scratch_remove_abandoned(void (*prepare)(const char *path))
{
    g_autofree char *machine = machine_prefix();
    g_autofree char *boot = boot_prefix();
    g_autoptr(GDir) folder = g_dir_open(g_get_tmp_dir(), 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (!g_str_has_prefix(name, machine))
            continue;

        g_autofree char *joined = g_build_filename(g_get_tmp_dir(), name, NULL);
        g_autofree char *path = g_canonicalize_filename(joined, NULL);
        remove_if_abandoned(path, g_str_has_prefix(name, boot), prepare);
    }
}
