#include "collector/recorder/crash/crash.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>

#include "collector/recorder/crash/alternate_stack.h"
#include "collector/recorder/crash/driver_threads.h"
#include "collector/recorder/crash/evidence.h"
#include "collector/recorder/crash/fault.h"
#include "collector/recorder/crash/process_facts.h"
#include "collector/recorder/crash/signals.h"
#include "collector/recorder/crash/surroundings.h"

/* What C++ compilers register thread-local destructors with. exit() runs those before all else. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;

struct watched watched;

/* Guards the variables below, arming, and the search for drivers' threads. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int setups_running;
static unsigned long long libraries_seen;
static bool is_supervised;

static void begin_exit(void)
{
    struct journal_crash *crash = own_crash();
    if (!crash)
        return;

    signals_report_abandoned();
    crash->exiting = true;
    fault_await_report();
}

/* A supervisor makes the report once the process has ended, and so knows that no crash follows. */
static void note_exit(int status, void *unused)
{
    (void)unused;
    struct journal_crash *crash = own_crash();
    if (!crash)
        return;

    crash->exit_status = status & UINT8_MAX;
    if (crash->failure.thread == pthread_self())
        crash->failure.others_went_on = false;

    ucontext_t context = {0};
    getcontext(&context);
    if (crash->supervisor > 0 && kill(crash->supervisor, 0) == 0)
        evidence_save_maps();
    else if (crash->exit_status && crash_follows_failure(crash))
        fault_report_failure(&context);
}

static void start_once(void)
{
    alternate_stacks_start();
    on_exit(note_exit, NULL);
}

static void end_main_thread(void *unused)
{
    (void)unused;
    begin_exit();
}

/* A driver's thread may fault until the very end, and exit() must not overtake its report. */
__attribute__((destructor)) static void finish_exit(void)
{
    fault_await_report();
}

void crash_start(const struct crash_journal *journal)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int errno_before = errno;
    pthread_once(&once, start_once);

    surroundings_look_up();
    is_supervised = process_adopt_journal(journal);
    signals_arm();
    alternate_stack_install();
    errno = errno_before;
}

void crash_stop(void)
{
    watched.process = getpid();
    watched.journal.crash = NULL;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    setups_running = 0;
    libraries_seen = 0;
    fault_forget();
}

void crash_enter_thread(void)
{
    int errno_before = errno;
    alternate_stack_install();
    if (gettid() == getpid())
        __cxa_thread_atexit_impl(end_main_thread, NULL, &__dso_handle);
    errno = errno_before;
}

void crash_before_setup(void)
{
    int errno_before = errno;
    pthread_mutex_lock(&lock);
    if (setups_running++ == 0)
        driver_threads_exclude_present();
    pthread_mutex_unlock(&lock);
    errno = errno_before;
}

static int count_libraries(struct dl_phdr_info *library, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = library->dlpi_adds;
    return 1;
}

static void follow_new_libraries(void)
{
    /* Exit handlers run newest first, and ours should come before those of a driver. */
    atexit(begin_exit);

    /* After a death in which no handler ran, these alone give names to addresses. */
    if (is_supervised)
        evidence_save_maps();
}

void crash_after_setup(void)
{
    int errno_before = errno;
    unsigned long long libraries = 0;
    dl_iterate_phdr(count_libraries, &libraries);

    pthread_mutex_lock(&lock);
    setups_running -= setups_running > 0;
    if (own_crash()) {
        signals_arm();
        driver_threads_equip_new();
        if (libraries != libraries_seen)
            follow_new_libraries();
        libraries_seen = libraries;
    }
    pthread_mutex_unlock(&lock);
    errno = errno_before;
}

void crash_report_device_fault(int status)
{
    int errno_before = errno;
    ucontext_t context = {0};
    getcontext(&context);
    fault_report_device(status, &context);
    errno = errno_before;
}

bool crash_report_request(const char *reason)
{
    int errno_before = errno;
    ucontext_t context = {0};
    getcontext(&context);
    bool is_made = fault_report_request(reason, &context);
    errno = errno_before;
    return is_made;
}

void crash_note_device_message(const char *message)
{
    struct journal_crash *crash = own_crash();
    if (crash && crash->state < CRASH_SAVED)
        text_copy(crash->message, sizeof crash->message, message);
}

void crash_note_driver_output(const char *text)
{
    struct journal_crash *crash = own_crash();
    if (!crash || crash->state >= CRASH_SAVED)
        return;

    char *output = crash->driver_output;
    size_t room = sizeof crash->driver_output;
    size_t used = strnlen(output, room - 1);
    size_t kept = room - 1 - strnlen(text, room - 1);
    if (used > kept) {
        memmove(output, output + used - kept, kept);
        used = kept;
    }
    text_copy(output + used, room - used, text);
}

void crash_forget_driver_output(void)
{
    struct journal_crash *crash = own_crash();
    if (crash && crash->state < CRASH_SAVED)
        crash->driver_output[0] = '\0';
}
