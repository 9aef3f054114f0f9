/*
 * This executable's sigaction(), signal() and pthread_create() come before libc's for every library
 * that it loads. LLVM would otherwise swallow an abort, and a driver's thread whose stack overflows
 * could run no handler.
 */
#include "runner/worker/signals.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

#include "runner/worker/loaded_script.h"
#include "runner/worker/stack_filling.h"

#define NEXT(function) ((typeof(&(function)))dlsym(RTLD_NEXT, #function))

enum {
    ALTERNATE_STACK_SIZE = 128 << 10
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGFPE};

static bool are_taken;
static pthread_key_t alternate_stack_key;

/* SIGNAL-SAFE. */
static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    if (!loaded.progress)
        _exit(number);
    if (!worker_claim(WORKER_FAULTED))
        worker_stand_by();

    thread_snapshot_take(&loaded.progress->snapshot, info, context);
    worker_leave();
}

/* PoCL recovers from a division by zero, so SIGFPE is left to whoever asks for it. */
static bool is_ours(int number)
{
    for (size_t i = 0; are_taken && i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        if (fatal_signals[i] == number)
            return number != SIGFPE;
    }
    return false;
}

int sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    return NEXT(sigaction)(number, is_ours(number) ? NULL : action, earlier);
}

sighandler_t signal(int number, sighandler_t handler)
{
    return is_ours(number) ? SIG_DFL : NEXT(signal)(number, handler);
}

/* ---- Alternate stacks */

/* It lies at the start of the new thread's alternate stack, which keeps it off the heap. */
struct thread_start {
    void *(*function)(void *);
    void *argument;
};

static void *new_alternate_stack(void)
{
    void *stack = mmap(NULL, ALTERNATE_STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return stack == MAP_FAILED ? NULL : stack;
}

/* Mesa starts its threads with every signal blocked. */
__attribute__((noinline)) static void use_alternate_stack(void *stack)
{
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = ALTERNATE_STACK_SIZE}, NULL);
    pthread_setspecific(alternate_stack_key, stack);

    sigset_t fatal;
    sigemptyset(&fatal);
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        sigaddset(&fatal, fatal_signals[i]);
    pthread_sigmask(SIG_UNBLOCK, &fatal, NULL);
}

static void drop_alternate_stack(void *stack)
{
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    munmap(stack, ALTERNATE_STACK_SIZE);
}

static void *start_thread(void *stack)
{
    struct thread_start start = *(struct thread_start *)stack;
    use_alternate_stack(stack);
    stack_fill_if_asked();
    return start.function(start.argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument)
{
    struct thread_start *start = are_taken ? new_alternate_stack() : NULL;
    if (!start)
        return NEXT(pthread_create)(thread, attributes, function, argument);

    *start = (struct thread_start){function, argument};
    int failure = NEXT(pthread_create)(thread, attributes, start_thread, start);
    if (failure)
        munmap(start, ALTERNATE_STACK_SIZE);
    return failure;
}

void signals_take(void)
{
    pthread_key_create(&alternate_stack_key, drop_alternate_stack);
    void *stack = new_alternate_stack();
    if (stack)
        use_alternate_stack(stack);

    struct sigaction action = {.sa_sigaction = on_fatal_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        sigaction(fatal_signals[i], &action, NULL);
    are_taken = true;
}
