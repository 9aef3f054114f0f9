/* SIGNAL-SAFE. Memory that may be unreadable is copied by the kernel, which fails and no more. */
#include "collector/recorder/crash/evidence.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "collector/recorder/python/tracebacks.h"

enum {
    /* After an overflow the stack pointer lies in a guard area, or beyond it. */
    GUARD_PAGES_SKIPPED = 4096,
    PYTHON_STACK_SIZE = 64 << 10,
    PYTHON_LIMIT_SECONDS = 5,
};

bool journal_descriptor_is_open(void)
{
    struct stat status;
    return fstat(watched.journal.descriptor, &status) == 0 &&
           status.st_dev == watched.journal_device && status.st_ino == watched.journal_inode;
}

static ssize_t copy_into_journal(int journal, const void *target, uintptr_t source, size_t size)
{
    off_t offset = (const char *)target - (const char *)watched.journal.base;
    return syscall(SYS_pwrite64, journal, source, size, offset);
}

void evidence_save_stack(int journal, size_t limit)
{
    struct thread_snapshot *thread = &watched.journal.crash->thread;
    uintptr_t page = (thread->registers[REGISTER_SP] - STACK_RED_ZONE) & -SNAPSHOT_PAGE_SIZE;
    size_t size = 0;

    for (int skipped = 0; size < limit && skipped < GUARD_PAGES_SKIPPED;) {
        if (copy_into_journal(journal, thread->stack + size, page + size, SNAPSHOT_PAGE_SIZE) > 0) {
            size += SNAPSHOT_PAGE_SIZE;
        } else if (size == 0) {
            page += SNAPSHOT_PAGE_SIZE;
            skipped++;
        } else {
            break;
        }
    }
    thread->stack_start = page;
    thread->stack_size = size;
}

void evidence_save_abort_message(int journal)
{
    struct journal_crash *crash = watched.journal.crash;
    const char *record = watched.abort_record ? *watched.abort_record : NULL;
    if (record) {
        copy_into_journal(journal, crash->message, (uintptr_t)record + sizeof(uint32_t),
                          sizeof crash->message - 1);
    }
}

/* The first byte comes last, as another process may be waiting for the text. */
static void read_text(int file, char *text, size_t size)
{
    char first = '\0';
    size_t length = pread(file, &first, 1, 0) == 1;
    while (length > 0 && length < size - 1) {
        ssize_t part = pread(file, text + length, size - 1 - length, (off_t)length);
        if (part <= 0)
            break;
        length += part;
    }

    text[length] = '\0';
    atomic_thread_fence(memory_order_release);
    text[0] = first;
}

void evidence_save_maps(void)
{
    struct journal_crash *crash = watched.journal.crash;
    int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;

    read_text(file, crash->maps, sizeof crash->maps);
    close(file);
}

/* pytest ends the id with the phase, as in " (call)". */
void evidence_save_test(struct journal_crash *crash)
{
    const char *test = getenv(TEST_VARIABLE);
    crash->runs_pytest |= test && test != watched.inherited_test;
    text_copy(crash->test, sizeof crash->test, test);

    char *phase = strrchr(crash->test, ' ');
    if (phase && phase[1] == '(')
        *phase = '\0';
}

static void give_up(int signal)
{
    syscall(SYS_exit, signal);
}

static int dump_python(void *file)
{
    static const int endings[] = {SIGSEGV, SIGBUS, SIGALRM};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        sigaction(endings[i], &(struct sigaction){.sa_handler = give_up}, NULL);
        sigdelset(&blocked, endings[i]);
    }
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    alarm(PYTHON_LIMIT_SECONDS);

    python_tracebacks_write(*(int *)file);
    evidence_save_test(watched.journal.crash);
    return 0;
}

/* The interpreter's own state may be what was overwritten, so a process of its own walks it. */
void evidence_save_python(char *text, size_t size)
{
    struct journal_crash *crash = watched.journal.crash;
    int file = crash->has_python ? memfd_create("crashtool-python", MFD_CLOEXEC) : -1;
    if (file < 0)
        return;

    char *stack = mmap(NULL, PYTHON_STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack != MAP_FAILED) {
        pid_t walker = clone(dump_python, stack + PYTHON_STACK_SIZE, CLONE_VM | CLONE_VFORK, &file);
        if (walker > 0)
            waitpid(walker, NULL, __WALL);
        munmap(stack, PYTHON_STACK_SIZE);
    }
    read_text(file, text, size);
    close(file);
}
