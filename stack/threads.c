#include "stack/threads.h"

#include <elf.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum {
    /* A thread inside a device driver's system call may never stop. */
    STOP_LIMIT_US = 2 * G_USEC_PER_SEC,
    STOP_POLL_US = 200,
    LISTING_ROUNDS = 8,
};

static bool is_listed(const struct stopped_threads *threads, int id)
{
    FOR_EACH (thread, threads->list) {
        if (thread->id == id)
            return true;
    }
    return false;
}

static bool interrupt(int id)
{
    /* This fails for a thread that is ours already, so only the second step tells. */
    ptrace(PTRACE_SEIZE, id, NULL, NULL);
    return ptrace(PTRACE_INTERRUPT, id, NULL, NULL) == 0;
}

/* Leaves an exit for the process's parent to collect, which may be the caller. */
static bool await_stop(struct stopped_thread *thread, int64_t deadline)
{
    siginfo_t event = {0};
    while (waitid(P_PID, thread->id, &event, WSTOPPED | WNOHANG | __WALL) == 0) {
        if (event.si_pid != 0) {
            bool is_for_signal = event.si_status >> 8 == 0;
            thread->held_signal = is_for_signal ? event.si_status : 0;
            return true;
        }
        if (g_get_monotonic_time() > deadline)
            break;
        g_usleep(STOP_POLL_US);
    }
    return false;
}

static bool read_registers(struct stopped_thread *thread)
{
    struct user_regs_struct registers;
    struct iovec place = {&registers, sizeof registers};
    if (ptrace(PTRACE_GETREGSET, thread->id, (void *)NT_PRSTATUS, &place) != 0)
        return false;

    registers_from_ptrace(thread->registers, &registers);
    return true;
}

/* Returns whether it found any. */
static bool stop_new_threads(struct stopped_threads *threads, int process, int spared,
                             int64_t deadline)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", process);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    size_t known = threads->list.count;

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        int id = atoi(name);
        if (id != spared && !is_listed(threads, id))
            *list_add(&threads->list) = (struct stopped_thread){id, .has_registers = interrupt(id)};
    }

    for (size_t i = known; i < threads->list.count; i++) {
        struct stopped_thread *thread = &threads->list.items[i];
        if (thread->has_registers)
            thread->has_registers = await_stop(thread, deadline) && read_registers(thread);
    }
    return threads->list.count > known;
}

struct stopped_threads threads_stop(int process, int spared)
{
    struct stopped_threads threads = {0};
    int64_t deadline = g_get_monotonic_time() + STOP_LIMIT_US;

    /* A thread may start another just before it stops. */
    for (int round = 0; round < LISTING_ROUNDS; round++) {
        if (!stop_new_threads(&threads, process, spared, deadline))
            break;
    }
    return threads;
}

void stopped_threads_clear(struct stopped_threads *threads)
{
    FOR_EACH (thread, threads->list)
        ptrace(PTRACE_DETACH, thread->id, NULL, (void *)(intptr_t)thread->held_signal);
    g_free(threads->list.items);
    *threads = (struct stopped_threads){0};
}

char *thread_name(int process, int thread)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/comm", process, thread);
    char *name = NULL;
    return g_file_get_contents(path, &name, NULL, NULL) ? g_strchomp(name) : NULL;
}
