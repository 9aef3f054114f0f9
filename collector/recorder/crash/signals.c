/* SIGNAL-SAFE */
#include "collector/recorder/crash/signals.h"

#include <errno.h>

#include "collector/recorder/crash/alternate_stack.h"
#include "collector/recorder/crash/evidence.h"
#include "collector/recorder/crash/fault.h"

enum {
    /* From the system call that sends the signal up to abort()'s frame. */
    ABORT_SEARCH_WORDS = 64
};

struct signal_link signal_links[NSIG][SIGNAL_LINK_COUNT];

/* The signal that this thread last passed to an earlier handler. */
static SIGNAL_SAFE_THREAD_LOCAL struct {
    siginfo_t info;
    uint64_t address;
    const ucontext_t *context; /* while that handler runs, or after it has jumped away */
} passed;

static uint64_t register_of(const ucontext_t *context, int number)
{
    uint64_t registers[REGISTER_COUNT];
    registers_from_signal(registers, context);
    return registers[number];
}

static bool was_sent(const siginfo_t *info)
{
    return info->si_code <= 0;
}

/* abort() ends the process even where a handler returns; raise(SIGABRT) does not. */
static bool is_from_abort(const siginfo_t *info, const ucontext_t *context)
{
    if (info->si_signo != SIGABRT || info->si_code != SI_TKILL || info->si_pid != getpid())
        return false;

    const uintptr_t *stack = (const uintptr_t *)register_of(context, REGISTER_SP);
    for (int i = 0; i < ABORT_SEARCH_WORDS; i++) {
        if (stack[i] > watched.abort_start && stack[i] < watched.abort_end)
            return true;
    }
    return false;
}

static void die(siginfo_t *info, const ucontext_t *context)
{
    fault_report_signal(info, context, true);

    /* The signal arrives when this handler returns, so a core dump shows the fault itself. */
    sigaction(info->si_signo, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), info->si_signo, info) != 0)
        raise(info->si_signo);
}

static void call_earlier(const struct signal_link *link, siginfo_t *info, ucontext_t *context)
{
    int signal = info->si_signo;
    if (link->earlier.sa_flags & SA_RESETHAND)
        signal_install(signal, 0);

    sigset_t itself;
    sigset_t before;
    sigemptyset(&itself);
    if ((link->earlier.sa_flags & SA_NODEFER) && !link->keep_blocked)
        sigaddset(&itself, signal);
    sigprocmask(SIG_UNBLOCK, &itself, &before);

    if (link->earlier.sa_flags & SA_SIGINFO)
        link->earlier.sa_sigaction(signal, info, context);
    else
        link->earlier.sa_handler(signal);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* Where the action is still ours or another's, the signal comes again and is judged then. */
static bool is_left_fatal(const siginfo_t *info, const ucontext_t *context, uint64_t address)
{
    struct sigaction action;
    sigaction(info->si_signo, NULL, &action);
    if (action.sa_handler != SIG_DFL)
        return false;

    sigset_t pending;
    sigpending(&pending);
    bool will_recur = !was_sent(info) && info->si_signo != SIGTRAP && info->si_signo != SIGSYS &&
                      register_of(context, REGISTER_PC) == address;
    return will_recur || sigismember(&pending, info->si_signo);
}

static void pass_on(const struct signal_link *link, siginfo_t *info, ucontext_t *context)
{
    uint64_t address = register_of(context, REGISTER_PC);
    int errno_before = errno;
    passed.info = *info;
    passed.address = address;
    passed.context = context;
    fault_suspect(info, context);

    errno = errno_before;
    call_earlier(link, info, context);
    passed.context = NULL;

    if (is_from_abort(info, context) || is_left_fatal(info, context, address))
        die(info, context);
    else
        fault_dismiss();
}

static void judge(const struct signal_link *link, siginfo_t *info, ucontext_t *context)
{
    /* An earlier handler raised the signal anew; the first time it told more. */
    if (was_sent(info) && passed.info.si_signo == info->si_signo && !was_sent(&passed.info) &&
        passed.address == register_of(context, REGISTER_PC))
        *info = passed.info;

    bool is_ignored = link->earlier.sa_handler == SIG_IGN;
    if (is_ignored && was_sent(info) && !is_from_abort(info, context))
        return;

    if (is_ignored || link->earlier.sa_handler == SIG_DFL)
        die(info, context);
    else
        pass_on(link, info, context);
}

/* Whoever restores our handler with signal() drops SA_SIGINFO, and the kernel then fills none. */
static bool lacks_information(int signal)
{
    struct sigaction action;
    sigaction(signal, NULL, &action);
    return signal_action_is_ours(&action) && !(action.sa_flags & SA_SIGINFO);
}

static siginfo_t make_information(int signal)
{
    siginfo_t info = {.si_signo = signal, .si_code = SI_TKILL};
    info.si_pid = getpid();
    return info;
}

/* A later handler has called ours as a plain function, with nothing but the signal's number. */
static void judge_bare(const struct signal_link *link, int signal)
{
    ucontext_t context = {0};
    getcontext(&context);
    siginfo_t info = make_information(signal);
    judge(link, &info, &context);
}

static bool is_request(const siginfo_t *info, enum crash_request request)
{
    return info->si_code == SI_QUEUE && info->si_value.sival_int == (int)request;
}

void signal_take_request(int signal, siginfo_t *info, void *context)
{
    int errno_before = errno;
    if (!is_signal_frame(info, context) || info->si_signo != signal)
        return;

    if (is_request(info, REQUEST_ALTERNATE_STACK))
        alternate_stack_adopt(context);
    if (is_request(info, REQUEST_PYTHON_STACKS) && own_crash())
        evidence_save_python(own_crash()->python, sizeof own_crash()->python);
    errno = errno_before;
}

/* Sanitizers pass copies of both arguments, which lie close above our own frame. */
static bool has_arguments(int signal, const siginfo_t *info, const void *context)
{
    uintptr_t distance = (uintptr_t)context - (uintptr_t)__builtin_frame_address(0);
    bool are_near = distance < SNAPSHOT_STACK_SIZE &&
                    (uintptr_t)info - (uintptr_t)__builtin_frame_address(0) < SNAPSHOT_STACK_SIZE;
    return are_near && (is_signal_frame(info, context) || info->si_signo == signal);
}

static void handle(int link, int signal, siginfo_t *info, void *context)
{
    int errno_before = errno;
    if (!has_arguments(signal, info, context)) {
        judge_bare(&signal_links[signal][link], signal);
    } else if (info->si_signo != signal || lacks_information(signal)) {
        *info = make_information(signal);
        if (signal == SIGSEGV)
            memory_fault_from_context(context, info);
        judge(&signal_links[signal][link], info, context);
    } else if (is_request(info, REQUEST_ALTERNATE_STACK)) {
        alternate_stack_adopt(context);
    } else {
        judge(&signal_links[signal][link], info, context);
    }
    errno = errno_before;
}

typedef void signal_entry(int signal, siginfo_t *info, void *context);

/* clang-format off */
#define EACH_LINK(macro) \
    macro(0) macro(1) macro(2) macro(3) macro(4) macro(5) macro(6) macro(7) \
    macro(8) macro(9) macro(10) macro(11) macro(12) macro(13) macro(14) macro(15)

#define DEFINE_ENTRY(link) \
    static void enter_##link(int signal, siginfo_t *info, void *context) \
    { \
        handle(link, signal, info, context); \
    }
#define NAME_ENTRY(link) enter_##link,

EACH_LINK(DEFINE_ENTRY)
static signal_entry *const signal_entries[SIGNAL_LINK_COUNT] = {EACH_LINK(NAME_ENTRY)};
/* clang-format on */

bool signal_action_is_ours(const struct sigaction *action)
{
    for (int link = 0; link < SIGNAL_LINK_COUNT; link++) {
        if (action->sa_sigaction == signal_entries[link])
            return true;
    }
    return false;
}

void signal_install(int signal, int link)
{
    const struct sigaction *earlier = &signal_links[signal][link].earlier;
    struct sigaction action = {
        .sa_sigaction = signal_entries[link],
        .sa_mask = earlier->sa_mask,
        .sa_flags = SA_SIGINFO | SA_ONSTACK | (link ? earlier->sa_flags & SA_RESTART : SA_RESTART),
    };
    sigaction(signal, &action, NULL);
}

void signals_report_abandoned(void)
{
    /* After a jump out of the handler, the thread is back on its own stack. */
    stack_t stack;
    if (passed.context && sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK))
        fault_report_signal(&passed.info, passed.context, false);
    else
        fault_dismiss();
}
