#include "collector/recorder/crash/surroundings.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#define HANDLER_NAME "crashtool-handler"

/* From the library's folder: in a build or an installation, in a multiarch one, and bundled. */
static const char *const handler_folders[] = {"../libexec/crashtool", "../../libexec/crashtool",
                                              "."};

/* Resolved on loading, as it may be relative and the application may change its folder. */
__attribute__((constructor)) static void resolve_own_path(void)
{
    own_path();
}

const char *own_path(void)
{
    static char path[PATH_MAX];
    Dl_info library;
    if (!path[0] && dladdr(own_path, &library) && !realpath(library.dli_fname, path))
        text_copy(path, sizeof path, library.dli_fname);
    return path;
}

static void find_handler(void)
{
    const char *library = own_path();
    const char *slash = strrchr(library, '/');
    int folder_length = slash ? (int)(slash - library) : 0;

    /* Backwards, so that a failure names the usual place. */
    for (size_t i = sizeof handler_folders / sizeof *handler_folders; i-- > 0;) {
        snprintf(watched.handler, sizeof watched.handler, "%.*s/%s/" HANDLER_NAME, folder_length,
                 library, handler_folders[i]);
        if (access(watched.handler, X_OK) == 0)
            return;
    }
}

static void find_abort(void)
{
    Dl_info library;
    const ElfW(Sym) *symbol = NULL;
    void *start = dlsym(RTLD_NEXT, "abort");
    if (start && dladdr1(start, &library, (void **)&symbol, RTLD_DL_SYMENT) && symbol) {
        watched.abort_start = (uintptr_t)start;
        watched.abort_end = watched.abort_start + symbol->st_size;
    }
    watched.abort_record = dlsym(RTLD_DEFAULT, "__abort_msg");
}

static bool find_python(void)
{
    struct python_functions *python = &watched.python;
    python->dump_threads = dlsym(RTLD_DEFAULT, "_Py_DumpTracebackThreads");
    if (!python->dump_threads)
        return false;

    python->main_interpreter = dlsym(RTLD_DEFAULT, "PyInterpreterState_Main");
    python->this_thread = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    return python->main_interpreter && python->this_thread;
}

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

void surroundings_describe(struct journal_crash *crash)
{
    find_handler();
    find_abort();
    crash->has_python = find_python();
    dlerror();

    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur != RLIM_INFINITY)
        crash->stack_limit = stack.rlim_cur;
    if (readlink("/proc/self/exe", crash->executable, sizeof crash->executable - 1) < 0)
        crash->executable[0] = '\0';
    if (!getcwd(crash->folder, sizeof crash->folder))
        crash->folder[0] = '\0';
    crash->process_id = getpid();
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

bool surroundings_tell_supervisor(int journal)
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
