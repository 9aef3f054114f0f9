#include "core/base/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "core/base/files.h"

int file_lock(const char *path, int how)
{
    AUTO_FD lock = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return lock >= 0 && flock(lock, how) == 0 ? g_steal_fd(&lock) : -1;
}
