/*
 * Preloaded, it fails writes, renames and syncs of the files below $FAILING_FOLDER. All processes
 * count these steps together in the file $FAILING_COUNT, a byte each. Step $FAILING_STEP fails
 * with EIO; with $FAILING_ONWARDS set, it and all later ones fail with ENOSPC.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static long count_step(const char *counter)
{
    int file = open(counter, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    syscall(SYS_write, file, ".", 1);
    long step = lseek(file, 0, SEEK_CUR);
    close(file);
    return step;
}

static bool fails_at_path(const char *path)
{
    const char *folder = getenv("FAILING_FOLDER");
    const char *counter = getenv("FAILING_COUNT");
    const char *chosen = getenv("FAILING_STEP");
    if (!folder || !counter || !chosen || strncmp(path, folder, strlen(folder)) != 0)
        return false;

    bool onwards = getenv("FAILING_ONWARDS");
    long past = count_step(counter) - strtol(chosen, NULL, 10);
    if (past < 0 || (past > 0 && !onwards))
        return false;

    errno = onwards ? ENOSPC : EIO;
    return true;
}

static bool fails_at(int descriptor)
{
    char link[64];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && fails_at_path(path);
}

ssize_t write(int descriptor, const void *data, size_t size)
{
    return fails_at(descriptor) ? -1 : syscall(SYS_write, descriptor, data, size);
}

ssize_t pwrite64(int descriptor, const void *data, size_t size, off64_t offset)
{
    return fails_at(descriptor) ? -1 : syscall(SYS_pwrite64, descriptor, data, size, offset);
}

int fsync(int descriptor)
{
    return fails_at(descriptor) ? -1 : (int)syscall(SYS_fsync, descriptor);
}

int fdatasync(int descriptor)
{
    return fails_at(descriptor) ? -1 : (int)syscall(SYS_fdatasync, descriptor);
}

int rename(const char *from, const char *to)
{
    return fails_at_path(to) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}
