#include "collector/recorder/journal/session.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "collector/recorder/crash/crash.h"
#include "collector/recorder/crash/evidence.h"
#include "collector/recorder/crash/process_facts.h"
#include "core/journal/budget.h"

struct session session;

static int descriptor;
static uint64_t start_time;

extern char __start_per_journal[] __attribute__((visibility("hidden")));
extern char __stop_per_journal[] __attribute__((visibility("hidden")));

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

int session_file(void)
{
    return journal_descriptor_is_open() && file_size_limit() >= session.budget ? descriptor : -1;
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
    session.is_whole = setting_is_on(WHOLE_RUN_VARIABLE);
    session.has_focus = setting_is_on(FOCUS_VARIABLE);
    session.counts_work = setting_is_on("CRASHTOOL_HANG_TIMEOUT");
}

void session_forget(void)
{
    if (session.journal) {
        if (journal_descriptor_is_open())
            close(descriptor);
        crash_stop();
    }

    session.journal = NULL;
    lock_forget();
}

struct journal *session_make_journal(bool is_forked)
{
    if (is_forked)
        memset(__start_per_journal, 0, __stop_per_journal - __start_per_journal);

    read_settings();
    struct journal *journal =
        session.budget < BUDGET_LEAST ? NULL : process_map_journal(session.budget, &descriptor);
    if (!journal)
        return NULL;

    madvise(journal, session.budget, MADV_DONTFORK);
    journal->flags = (session.no_data ? JOURNAL_NO_DATA : 0) | (is_forked ? JOURNAL_FORKED : 0);
    start_time = monotonic_nanoseconds();
    lock_allow_favours();

    crash_start(&(struct crash_journal){&journal->crash, descriptor, journal, session.budget});
    return journal;
}
