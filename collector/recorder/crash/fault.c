/* SIGNAL-SAFE */
#include "collector/recorder/crash/fault.h"

#include "collector/recorder/crash/clock.h"
#include "collector/recorder/crash/evidence.h"
#include "collector/recorder/crash/process_facts.h"
#include "collector/recorder/crash/spawn_handler.h"

enum {
    /* A JVM handles signals all the time, so suspicion must be cheap. */
    SUSPECTED_STACK_SIZE = 16 << 10,
    SNAPSHOT_WAIT_MS = 100,
    /* Time for the reporting thread to end the process with its own signal. */
    DEATH_WAIT_MS = 1000,
};

static _Atomic pid_t reporter;
static atomic_bool has_reported;
static atomic_bool goes_on;
static atomic_bool snapshot_is_busy;

static void change_state(enum crash_state from, enum crash_state to)
{
    uint32_t expected = from;
    atomic_compare_exchange_strong(&watched.journal.crash->state, &expected, to);
}

void fault_suspect(const siginfo_t *info, const ucontext_t *context)
{
    struct journal_crash *crash = own_crash();
    if (!crash || reporter || atomic_exchange(&snapshot_is_busy, true))
        return;

    thread_snapshot_take(&crash->thread, info, context);
    if (journal_descriptor_is_open())
        evidence_save_stack(watched.journal.descriptor, SUSPECTED_STACK_SIZE);
    change_state(CRASH_NONE, CRASH_SUSPECTED);
    snapshot_is_busy = false;
}

void fault_dismiss(void)
{
    if (own_crash())
        change_state(CRASH_SUSPECTED, CRASH_NONE);
}

void fault_await_report(void)
{
    if (watched.process != getpid() || !reporter || reporter == gettid())
        return;

    long deadline = monotonic_ms() + HANDLER_LIMIT_MS;
    while (!has_reported && monotonic_ms() < deadline)
        sleep_briefly();

    deadline = monotonic_ms() + DEATH_WAIT_MS;
    while (!goes_on && monotonic_ms() < deadline)
        sleep_briefly();
}

static bool claim_report(void)
{
    pid_t nobody = 0;
    if (!atomic_compare_exchange_strong(&reporter, &nobody, gettid()))
        return false;

    long deadline = monotonic_ms() + SNAPSHOT_WAIT_MS;
    while (atomic_exchange(&snapshot_is_busy, true) && monotonic_ms() < deadline)
        sleep_briefly();
    return true;
}

static void save_and_report(const siginfo_t *info, const ucontext_t *context, int status)
{
    if (!watched.journal.crash)
        process_start_bare_journal();
    struct journal_crash *crash = watched.journal.crash;
    if (!crash)
        return;

    thread_snapshot_take(&crash->thread, info, context);
    crash->device_status = status;
    crash->goes_on = goes_on;
    if (status == 0)
        crash->message[0] = '\0';
    crash->state = CRASH_SAVED;
    spawn_handler();
}

static void report(const siginfo_t *info, const ucontext_t *context, int status, bool survives)
{
    if (watched.process != getpid())
        return;

    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);

    if (claim_report()) {
        goes_on = survives;
        save_and_report(info, context, status);
        has_reported = true;
    } else {
        fault_await_report();
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void fault_report_signal(const siginfo_t *info, const ucontext_t *context, bool is_dying)
{
    report(info, context, 0, !is_dying);
}

void fault_report_device(int status, const ucontext_t *context)
{
    if (!reporter)
        report(NULL, context, status, true);
}

void fault_forget(void)
{
    reporter = 0;
    has_reported = false;
    snapshot_is_busy = false;
}
