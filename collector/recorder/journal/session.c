#include "collector/recorder/journal/session.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "collector/recorder/attachments/peek.h"
#include "collector/recorder/checkpoints/inheritance.h"
#include "collector/recorder/crash/crash.h"
#include "collector/recorder/crash/evidence.h"
#include "collector/recorder/crash/process_facts.h"
#include "collector/recorder/journal/arena.h"
#include "collector/recorder/journal/threads.h"
#include "core/journal/budget.h"

enum {
    YIELDS_BEFORE_SLEEP = 64,
    LOCK_SLEEP_MICROSECONDS = 50,
};

struct session session;
cl_icd_dispatch driver;
atomic_bool session_locked;
PER_THREAD int session_lock_depth;

static int descriptor;
static uint64_t start_time;
static bool failed;
static bool forked;

extern char __start_per_journal[] __attribute__((visibility("hidden")));
extern char __stop_per_journal[] __attribute__((visibility("hidden")));

void session_await_lock(void)
{
    /* Sleeping in the end lets a holder of lower priority run. */
    for (int tries = 0; atomic_exchange_explicit(&session_locked, true, memory_order_acquire);
         tries++) {
        if (tries < YIELDS_BEFORE_SLEEP)
            sched_yield();
        else
            usleep(LOCK_SLEEP_MICROSECONDS);
    }
}

static uint64_t monotonic_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

uint64_t session_time(void)
{
    return monotonic_nanoseconds() - start_time;
}

/* Growing or writing a file past this raises SIGXFSZ. */
static size_t file_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

bool session_fill(void *inside, const void *from, size_t size)
{
    if (!journal_descriptor_is_open() || file_size_limit() < session.budget)
        return peek(inside, from, size);

    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(descriptor, (const char *)from + done, size - done,
                               session_offset(inside) + done);
        if (count <= 0 && errno != EINTR)
            return false;
        done += count > 0 ? count : 0;
    }
    return true;
}

static bool setting_is_on(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value && strcmp(value, "0") != 0;
}

static void read_settings(void)
{
    session.budget = BUDGET_DEFAULT;
    budget_parse(secure_getenv("CRASHTOOL_BUDGET"), &session.budget);
    if (session.budget > file_size_limit())
        session.budget = file_size_limit();

    session.no_data = setting_is_on("CRASHTOOL_NO_DATA");
    session.exact = setting_is_on("CRASHTOOL_EXACT");
    session.counts_work = setting_is_on("CRASHTOOL_HANG_TIMEOUT");
}

/* Most children only exec, so a child's own journal waits for its first call. */
static void leave_journal_to_parent(void)
{
    if (session.journal) {
        if (journal_descriptor_is_open())
            close(descriptor);
        crash_stop();
    }

    session.journal = NULL;
    session_locked = false;
    session_lock_depth = 0;
    forked = true;
    threads_forget();
    inheritance_keep();
}

static struct journal *start_journal(void)
{
    if (forked)
        memset(__start_per_journal, 0, __stop_per_journal - __start_per_journal);
    else
        pthread_atfork(inheritance_prepare, inheritance_drop, leave_journal_to_parent);

    read_settings();
    struct journal *journal =
        session.budget < BUDGET_LEAST ? NULL : process_map_journal(session.budget, &descriptor);
    if (!journal)
        return NULL;

    madvise(journal, session.budget, MADV_DONTDUMP);
    madvise(journal, session.budget, MADV_DONTFORK);
    journal->flags = (session.no_data ? JOURNAL_NO_DATA : 0) | (forked ? JOURNAL_FORKED : 0);
    arena_start(journal, session.budget);
    start_time = monotonic_nanoseconds();

    crash_start(&(struct crash_journal){&journal->crash, descriptor, journal, session.budget});
    return journal;
}

struct journal *recorder_journal(void)
{
    if (session.journal)
        return session.journal;

    LOCK_SCOPE;
    if (!session.journal && !failed) {
        session.journal = start_journal();
        failed = !session.journal;
        if (session.journal)
            inheritance_adopt();
    }
    return session.journal;
}
