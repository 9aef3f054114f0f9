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
    while (reporter && !has_reported && monotonic_ms() < deadline)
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

struct occasion {
    const siginfo_t *info;
    const ucontext_t *context;
    int device_status;
    bool survives;
    bool is_asked;      /* there is no fault */
    const char *reason; /* of a request */
};

static void save_and_report(const struct occasion *occasion)
{
    if (!watched.journal.crash)
        process_start_bare_journal();
    struct journal_crash *crash = watched.journal.crash;
    if (!crash)
        return;

    thread_snapshot_take(&crash->thread, occasion->info, occasion->context);
    crash->device_status = occasion->device_status;
    crash->goes_on = goes_on;
    crash->is_requested = occasion->reason != NULL;
    if (!occasion->device_status)
        text_copy(crash->message, sizeof crash->message, occasion->reason);
    crash->state = occasion->is_asked ? CRASH_ASKED : CRASH_SAVED;
    spawn_handler();

    if (occasion->is_asked) {
        crash->python[0] = '\0';
        crash->cautious = false;
        crash->state = CRASH_NONE;
    }
}

/* False where the process's one fault is another thread's, or lies behind it. */
static bool await_turn(void)
{
    while (!claim_report()) {
        fault_await_report();
        if (reporter)
            return false;
    }
    return true;
}

static bool report(const struct occasion *occasion)
{
    if (watched.process != getpid())
        return false;

    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);

    bool has_turn = await_turn();
    if (has_turn) {
        goes_on = occasion->survives;
        save_and_report(occasion);
        if (occasion->is_asked)
            fault_forget();
        else
            has_reported = true;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return has_turn;
}

void fault_report_signal(const siginfo_t *info, const ucontext_t *context, bool is_dying)
{
    report(&(struct occasion){info, context, .survives = !is_dying});
}

void fault_report_device(int status, const ucontext_t *context)
{
    if (!has_reported)
        report(&(struct occasion){.context = context, .device_status = status, .survives = true});
}

void fault_report_failure(const ucontext_t *context)
{
    report(&(struct occasion){.context = context, .survives = true, .is_asked = true});
}

bool fault_report_request(const char *reason, const ucontext_t *context)
{
    return report(&(struct occasion){
        .context = context, .survives = true, .is_asked = true, .reason = reason ?: ""});
}

void fault_forget(void)
{
    has_reported = false;
    snapshot_is_busy = false;
    reporter = 0;
}
