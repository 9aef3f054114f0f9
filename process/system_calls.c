#include "process/system_calls.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/files.h"

#define NEW_NAMESPACES                                                                             \
    (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS |     \
     CLONE_NEWCGROUP)

/*
 * By name, as no processor has them all. clone3 is not here because a filter cannot read its flags;
 * the C library then uses clone.
 */
static const char *const allowed_calls[] = {
    /* Files */
    "access chdir chmod chown close close_range copy_file_range creat dup dup2 dup3 faccessat "
    "faccessat2 fadvise64 fallocate fchdir fchmod fchmodat fchown fchownat fcntl fdatasync "
    "fgetxattr flistxattr flock fstat fstatfs fsync ftruncate getcwd getdents getdents64 getxattr "
    "lchown lgetxattr link linkat listxattr llistxattr lseek lstat mkdir mkdirat mknod mknodat "
    "newfstatat open openat pipe pipe2 pread64 preadv preadv2 pwrite64 pwritev pwritev2 read "
    "readahead readlink readlinkat readv rename renameat renameat2 rmdir sendfile stat statfs "
    "statx symlink symlinkat truncate umask unlink unlinkat utime utimensat utimes write writev",
    /* Memory */
    "brk madvise membarrier memfd_create mincore mlock mlock2 mlockall mmap mprotect mremap msync "
    "munlock munlockall munmap pkey_alloc pkey_free pkey_mprotect",
    /* Processes and threads */
    "arch_prctl capget execve execveat exit exit_group fork futex futex_waitv get_robust_list "
    "getcpu getegid geteuid getgid getgroups getpgid getpgrp getpid getppid getpriority getrandom "
    "getresgid getresuid getrlimit getrusage getsid gettid getuid pidfd_open prctl prlimit64 rseq "
    "sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getattr sched_getparam "
    "sched_getscheduler sched_setaffinity sched_setattr sched_setparam sched_setscheduler "
    "sched_yield set_robust_list set_tid_address setgid setpgid setpriority setresgid setresuid "
    "setrlimit setsid setuid sysinfo uname vfork wait4 waitid",
    /* Signals, time and waiting */
    "alarm clock_getres clock_gettime clock_nanosleep epoll_create epoll_create1 epoll_ctl "
    "epoll_pwait epoll_pwait2 epoll_wait eventfd eventfd2 getitimer gettimeofday kill nanosleep "
    "pause pidfd_send_signal poll ppoll pselect6 restart_syscall rt_sigaction rt_sigpending "
    "rt_sigprocmask rt_sigqueueinfo rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_tgsigqueueinfo "
    "select setitimer sigaltstack signalfd signalfd4 tgkill time timer_create timer_delete "
    "timer_getoverrun timer_gettime timer_settime timerfd_create timerfd_gettime timerfd_settime "
    "times tkill",
    /* Local sockets, once they are made */
    "accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmsg "
    "sendmsg sendto setsockopt shutdown",
    /* GPU drivers: their device nodes, memory near the device, and memory shared with helpers */
    "ioctl kcmp get_mempolicy mbind move_pages set_mempolicy semctl semget semop semtimedop shmat "
    "shmctl shmdt shmget",
    /* The inspector and gdb, which see only the job's own processes */
    "personality process_vm_readv process_vm_writev ptrace",
};

/* Like libseccomp's own functions, these give 0 or a negated errno. */
static int allow_named(scmp_filter_ctx filter, const char *group)
{
    g_auto(GStrv) names = g_strsplit(group, " ", -1);
    int result = 0;
    for (char **name = names; *name && result == 0; name++) {
        int call = seccomp_syscall_resolve_name(*name);
        if (call >= 0)
            result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0);
    }
    return result;
}

static int allow_by_argument(scmp_filter_ctx filter)
{
    const struct {
        int call;
        struct scmp_arg_cmp condition;
    } rules[] = {
        {SCMP_SYS(clone), SCMP_A0(SCMP_CMP_MASKED_EQ, NEW_NAMESPACES, 0)},
        {SCMP_SYS(socket), SCMP_A0(SCMP_CMP_EQ, AF_UNIX, 0)},
        {SCMP_SYS(socketpair), SCMP_A0(SCMP_CMP_EQ, AF_UNIX, 0)},
    };

    int result = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(rules) && result == 0; i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, rules[i].call, 1, rules[i].condition);
    return result;
}

static int write_filter(int file)
{
    /* Libraries take ENOSYS for an older kernel, and do without the call. */
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    if (!filter)
        return -ENOMEM;

    int result = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS));
    for (size_t i = 0; i < G_N_ELEMENTS(allowed_calls) && result == 0; i++)
        result = allow_named(filter, allowed_calls[i]);
    if (result == 0)
        result = allow_by_argument(filter);
    if (result == 0)
        result = seccomp_export_bpf(filter, file);

    seccomp_release(filter);
    return result;
}

struct error *system_call_filter_open(int *descriptor)
{
    AUTO_FD file = memfd_create("system-call-filter", MFD_CLOEXEC);
    if (file < 0)
        return error_from_errno("cannot make room for the sandbox's filter");

    /* libseccomp keeps what it has learnt of the kernel in variables with no lock. */
    static GMutex lock;
    g_mutex_lock(&lock);
    int result = write_filter(file);
    g_mutex_unlock(&lock);
    if (result != 0)
        return error_new(ERROR_FAILED, "cannot make the sandbox's filter: %s", g_strerror(-result));

    lseek(file, 0, SEEK_SET);
    *descriptor = g_steal_fd(&file);
    return NULL;
}
