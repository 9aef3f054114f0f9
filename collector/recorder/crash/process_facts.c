/* SIGNAL-SAFE */
#include "collector/recorder/crash/process_facts.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

/* By the time of a fault the heap, where setenv() keeps them, may be corrupt. */
static void save_environment(struct journal_crash *crash)
{
    size_t used = 0;
    for (char **variable = environ; variable && *variable; variable++) {
        size_t size = strlen(*variable) + 1;
        if (size > 1 && size < sizeof crash->environment - used) {
            memcpy(crash->environment + used, *variable, size);
            used += size;
        }
    }
}

/* MPICH gives a job no id, but each rank a socket to its launcher. */
static pid_t find_launcher(void)
{
    const char *descriptor = getenv("PMI_FD");
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (descriptor)
        getsockopt(atoi(descriptor), SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return peer.pid;
}

static void describe_process(struct journal_crash *crash)
{
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur != RLIM_INFINITY)
        crash->stack_limit = stack.rlim_cur;
    if (readlink("/proc/self/exe", crash->executable, sizeof crash->executable - 1) < 0)
        crash->executable[0] = '\0';
    if (syscall(SYS_getcwd, crash->folder, sizeof crash->folder) < 0)
        crash->folder[0] = '\0';

    crash->process_id = getpid();
    crash->launcher = find_launcher();
    crash->has_python = watched.has_python;
    crash->application = watched.application;
    save_environment(crash);
}

/* Anyone may bind an abstract name once it is free, and a journal is private. */
static bool connect_to_supervisor(int connection, const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    text_copy(address.sun_path + 1, sizeof address.sun_path - 1, name);
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address.sun_path + 1);

    struct ucred peer;
    socklen_t peer_size = sizeof peer;
    return connect(connection, (struct sockaddr *)&address, size) == 0 &&
           getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 &&
           peer.uid == geteuid();
}

static bool send_descriptors(int connection, const int *descriptors, size_t count)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))] = {0};
    struct msghdr message = {
        .msg_iov = &(struct iovec){"", 1},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = CMSG_SPACE(count * sizeof(int)),
    };

    struct cmsghdr *header = (struct cmsghdr *)control;
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(count * sizeof(int));
    memcpy(CMSG_DATA(header), descriptors, count * sizeof(int));
    return sendmsg(connection, &message, MSG_NOSIGNAL) > 0;
}

static bool tell_supervisor(int journal)
{
    const char *name = secure_getenv(SUPERVISOR_VARIABLE);
    int connection = name ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (connection < 0)
        return false;

    /* The second tells the supervisor of this process's end, however soon that comes. */
    int descriptors[] = {journal, (int)syscall(SYS_pidfd_open, getpid(), 0)};
    bool is_told = connect_to_supervisor(connection, name) &&
                   send_descriptors(connection, descriptors, descriptors[1] < 0 ? 1 : 2);
    if (descriptors[1] >= 0)
        close(descriptors[1]);
    close(connection);
    return is_told;
}

bool process_adopt_journal(const struct crash_journal *journal)
{
    struct stat status = {0};
    fstat(journal->descriptor, &status);
    watched.journal_device = status.st_dev;
    watched.journal_inode = status.st_ino;
    describe_process(journal->crash);

    watched.process = getpid();
    watched.journal_flags = ((const struct journal *)journal->base)->flags;
    watched.journal = *journal;
    return tell_supervisor(journal->descriptor);
}

/* In the place of a closed standard stream, it would get all that the application prints. */
static int create_journal_file(void)
{
    int file = memfd_create(JOURNAL_NAME, MFD_CLOEXEC);
    if (file < 0 || file > STDERR_FILENO)
        return file;

    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

static void *map_aligned(int file, size_t size)
{
    size_t span = size + JOURNAL_HUGE_PAGE;
    char *space = mmap(NULL, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED)
        return MAP_FAILED;

    char *start = space + -(uintptr_t)space % JOURNAL_HUGE_PAGE;
    void *mapped = mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
    if (mapped == MAP_FAILED)
        munmap(space, span);
    return mapped;
}

struct journal *process_map_journal(size_t size, int *descriptor)
{
    int file = create_journal_file();
    if (file < 0)
        return NULL;

    struct journal *journal = MAP_FAILED;
    if (ftruncate(file, (off_t)size) == 0)
        journal = map_aligned(file, size);
    if (journal == MAP_FAILED) {
        close(file);
        return NULL;
    }

    journal->magic = JOURNAL_MAGIC;
    journal->size = size;
    *descriptor = file;
    return journal;
}

void process_start_bare_journal(void)
{
    int file;
    struct journal *journal = process_map_journal(sizeof *journal, &file);
    if (!journal)
        return;

    journal->flags = JOURNAL_FORKED | watched.journal_flags;
    process_adopt_journal(&(struct crash_journal){&journal->crash, file, journal, sizeof *journal});
}
