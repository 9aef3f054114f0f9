#include "collector/recorder/crash/driver_threads.h"

#include <sched.h>
#include <stdlib.h>

#include "collector/recorder/crash/alternate_stack.h"
#include "collector/recorder/crash/clock.h"
#include "collector/recorder/crash/signals.h"
#include "collector/recorder/crash/tasks.h"

enum {
    THREAD_LIMIT = 2048,
    STATUS_SIZE = 4096,
    ANSWER_WAIT_MS = 200,
};

struct thread_entry {
    int id;
    bool awaits_stack;
};

struct thread_list {
    struct thread_entry entries[THREAD_LIMIT];
    size_t count;
};

/* The threads of the last listing, and room for the next. */
static struct thread_list lists[2];
static struct thread_list *known = &lists[0];

struct listing {
    struct thread_list *found;
    bool new_are_drivers;
};

static void note_thread(int id, void *context)
{
    struct listing *listing = context;
    if (listing->found->count == THREAD_LIMIT)
        return;

    struct thread_entry entry = {id, listing->new_are_drivers};
    for (size_t i = 0; i < known->count; i++) {
        if (known->entries[i].id == id)
            entry = known->entries[i];
    }
    listing->found->entries[listing->found->count++] = entry;
}

static void list_threads(bool new_are_drivers)
{
    struct listing listing = {&lists[known == &lists[0]], new_are_drivers};
    listing.found->count = 0;
    tasks_visit(getpid(), note_thread, &listing);
    known = listing.found;
}

void driver_threads_exclude_present(void)
{
    list_threads(false);
}

/* Workers wait on futexes. A thread that sleeps otherwise is the application's, and gets EINTR. */
static bool would_notice_signal(int id)
{
    char text[32];
    task_read(id, "syscall", text, sizeof text);

    char *end;
    long number = strtol(text, &end, 10);
    return end != text && number >= 0 && number != SYS_futex && number != SYS_sched_yield;
}

static uint64_t status_field(const char *status, const char *name, int base)
{
    const char *field = strstr(status, name);
    return field ? strtoull(field + strlen(name), NULL, base) : 0;
}

static bool handles(int signal)
{
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && (action.sa_flags & SA_SIGINFO) &&
           (action.sa_sigaction == signal_take_request || signal_action_is_ours(&action));
}

static bool send_request(int id, int signal)
{
    siginfo_t info = {.si_signo = signal, .si_code = SI_QUEUE};
    info.si_pid = getpid();
    info.si_value.sival_int = REQUEST_ALTERNATE_STACK;
    return handles(signal) && syscall(SYS_rt_tgsigqueueinfo, getpid(), id, signal, &info) == 0;
}

/* Another's handler would take this one for a crash, so it must have arrived before we go on. */
static void request_by_fault_signal(int id)
{
    unsigned answers = alternate_stack_answers;
    if (!send_request(id, SIGSEGV))
        return;

    long deadline = monotonic_ms() + ANSWER_WAIT_MS;
    while (alternate_stack_answers == answers && monotonic_ms() < deadline)
        sched_yield();
}

/* False where it must be asked again later. */
static bool equip(int id)
{
    if (would_notice_signal(id))
        return false;

    char status[STATUS_SIZE];
    task_read(id, "status", status, sizeof status);
    uint64_t blocked = status_field(status, "\nSigBlk:", 16);
    bool blocks_requests = blocked >> (REQUEST_SIGNAL - 1) & 1;
    bool blocks_faults = blocked >> (SIGSEGV - 1) & 1;

    /* A thread blocks everything until it has started, and then takes what was queued. */
    if (!blocks_requests || blocks_faults) {
        send_request(id, REQUEST_SIGNAL);
        return !blocks_requests;
    }

    /* Mesa's workers block all but the signals of a fault, at which a debugger would stop. */
    if (status_field(status, "\nTracerPid:", 10) == 0)
        request_by_fault_signal(id);
    return true;
}

void driver_threads_equip_new(void)
{
    list_threads(true);
    for (size_t i = 0; i < known->count; i++) {
        struct thread_entry *entry = &known->entries[i];
        if (entry->awaits_stack && entry->id != gettid())
            entry->awaits_stack = !equip(entry->id);
    }
}
