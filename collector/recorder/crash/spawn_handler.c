/*
 * SIGNAL-SAFE. fork() would take the allocator's locks, so the child shares our memory until it
 * execs. It has a descriptor table of its own, and does there all that needs a descriptor.
 */
#include "collector/recorder/crash/spawn_handler.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "collector/recorder/crash/clock.h"
#include "collector/recorder/crash/evidence.h"
#include "collector/recorder/crash/tasks.h"
#include "core/journal/journal.h"

enum {
    CHILD_STACK_SIZE = 64 << 10,
    VARIABLE_LIMIT = 4096,
    /* Where the kernel cannot close a range, this many are closed one by one. */
    DESCRIPTORS_CLOSED = 1024,
    COPY_BATCH_PAGES = 1024,
};

static atomic_bool may_trace;

/* ---- In the child */

static void keep_only_journal_and_errors(void)
{
    if (journal_descriptor_is_open())
        dup2(watched.journal.descriptor, HANDLER_JOURNAL_DESCRIPTOR);
    else
        close(HANDLER_JOURNAL_DESCRIPTOR);
    fcntl(HANDLER_JOURNAL_DESCRIPTOR, F_SETFD, 0);

    if (syscall(SYS_close_range, HANDLER_JOURNAL_DESCRIPTOR + 1, ~0U, 0) != 0) {
        for (int descriptor = HANDLER_JOURNAL_DESCRIPTOR + 1; descriptor < DESCRIPTORS_CLOSED;)
            close(descriptor++);
    }

    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    open("/dev/null", O_RDONLY);
    open("/dev/null", O_WRONLY);
    if (fcntl(STDERR_FILENO, F_GETFD) < 0)
        open("/dev/null", O_WRONLY);
}

/* Unrecorded, the other threads would have died at once: they must not print or exit meanwhile. */
static void freeze_thread(int thread, void *faulting)
{
    if (thread != *(const int32_t *)faulting && ptrace(PTRACE_SEIZE, thread, NULL, NULL) == 0)
        ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
}

static void copy_used_pages(int file, const char *base, size_t size)
{
    size_t page_size = getpagesize();
    for (size_t start = 0; start < size; start += COPY_BATCH_PAGES * page_size) {
        unsigned char is_used[COPY_BATCH_PAGES] = {0};
        size_t batch = COPY_BATCH_PAGES * page_size;
        mincore((void *)(base + start), size - start < batch ? size - start : batch, is_used);

        for (size_t page = 0; page < COPY_BATCH_PAGES; page++) {
            size_t offset = start + page * page_size;
            if ((is_used[page] & 1) && pwrite(file, base + offset, page_size, (off_t)offset) < 0)
                return;
        }
    }
}

/* The application closed the journal's descriptor, so a copy takes the journal's place. */
static void replace_journal(void)
{
    const struct crash_journal *journal = &watched.journal;
    int file = memfd_create(JOURNAL_NAME, 0);
    if (file != HANDLER_JOURNAL_DESCRIPTOR || ftruncate(file, (off_t)journal->size) != 0)
        return;

    /* A supervisor keeps the old one: it must neither report from it nor be relied on to print. */
    journal->crash->supervisor = 0;
    copy_used_pages(file, journal->base, journal->size);
    journal->crash->state = CRASH_REPORTED;
    void *mapped = mmap((void *)journal->base, journal->size, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_FIXED, file, 0);
    if (mapped == MAP_FAILED)
        journal->crash->state = CRASH_SAVED;
}

static bool loads_code(const char *variable)
{
    return strncmp(variable, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0 ||
           strncmp(variable, "LD_AUDIT=", strlen("LD_AUDIT=")) == 0;
}

static char **handler_environment(struct journal_crash *crash)
{
    static char *variables[VARIABLE_LIMIT];
    const char *end = crash->environment + sizeof crash->environment;
    size_t count = 0;

    for (char *next = crash->environment; next < end && *next && count < VARIABLE_LIMIT - 1;) {
        if (!loads_code(next))
            variables[count++] = next;
        next += strnlen(next, end - next) + 1;
    }
    variables[count] = NULL;
    return variables;
}

static int become_handler(void *context)
{
    struct journal_crash *crash = context;
    keep_only_journal_and_errors();

    /* When one rank has died, MPI's launchers kill the process groups of all others. */
    crash->handler = getpid();
    setpgid(0, 0);

    while (!may_trace && getppid() == crash->process_id)
        sched_yield();
    if (!crash->cautious)
        tasks_visit(crash->process_id, freeze_thread, &crash->thread.thread_id);

    if (fcntl(HANDLER_JOURNAL_DESCRIPTOR, F_GETFD) < 0)
        replace_journal();
    evidence_save_stack(HANDLER_JOURNAL_DESCRIPTOR, SNAPSHOT_STACK_SIZE);
    if (crash->thread.signal == SIGABRT)
        evidence_save_abort_message(HANDLER_JOURNAL_DESCRIPTOR);
    evidence_save_maps();
    evidence_save_python(crash->python, sizeof crash->python);

    execve(watched.handler, (char *[]){watched.handler, NULL}, handler_environment(crash));
    return 1;
}

/* ---- In the faulting thread */

static bool has_ended(pid_t handler)
{
    return syscall(SYS_wait4, handler, NULL, WNOHANG | __WALL, NULL) != 0;
}

/*
 * Where the program is to die, the handler stays until then and keeps its threads stopped. On a
 * busy machine it is slow without being stuck. Returns false where its time ran out.
 */
static bool await_handler(pid_t handler, const struct journal_crash *crash, long deadline)
{
    long used = 0;
    long last_worked = monotonic_ms();

    while (!has_ended(handler)) {
        if (crash->state == CRASH_REPORTED && crash->notice[0] && !crash->goes_on)
            return true;

        long now = monotonic_ms();
        long used_before = used;
        used = processor_ms_of(handler);
        if (used != used_before)
            last_worked = now;
        if (now > deadline || now > last_worked + HANDLER_IDLE_LIMIT_MS) {
            kill(handler, SIGKILL);
            return false;
        }
        sleep_briefly();
    }
    return true;
}

static bool run_handler(struct journal_crash *crash, long deadline)
{
    static _Alignas(16) char stack[CHILD_STACK_SIZE];
    may_trace = false;
    pid_t handler = clone(become_handler, stack + sizeof stack, CLONE_VM | CLONE_UNTRACED, crash);
    if (handler < 0)
        return true;

    /* Yama lets only ancestors trace, and those whom the process names. */
    prctl(PR_SET_PTRACER, handler);
    may_trace = true;
    return await_handler(handler, crash, deadline);
}

static void print_failure(void)
{
    const char *parts[] = {"crashtool: this fault has no report, as the handler failed: check ",
                           watched.handler, "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        syscall(SYS_write, STDERR_FILENO, parts[i], strlen(parts[i]));
}

void spawn_handler(void)
{
    struct journal_crash *crash = watched.journal.crash;
    long deadline = monotonic_ms() + HANDLER_LIMIT_MS;

    bool is_in_time = run_handler(crash, deadline);
    if (crash->state != CRASH_REPORTED && is_in_time) {
        crash->cautious = true;
        run_handler(crash, deadline);
    }

    /* A supervisor makes the report itself from what was saved. */
    if (crash->state != CRASH_REPORTED && !crash->supervisor)
        print_failure();
}
