#include "collector/recorder/crash/alternate_stack.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>

enum {
    /* Other people's handlers run on it too. Untouched pages cost nothing. */
    STACK_SIZE = 512 << 10,
    GUARD_SIZE = 64 << 10,
    /* glibc allocates to set any later key. */
    SIGNAL_SAFE_KEYS = 32,
};

atomic_uint alternate_stack_answers;

static pthread_key_t owner;
static bool has_owner;

static void release(void *mapping)
{
    stack_t current;
    bool is_installed =
        sigaltstack(NULL, &current) == 0 && current.ss_sp == (char *)mapping + GUARD_SIZE;
    if (!is_installed || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        munmap(mapping, GUARD_SIZE + STACK_SIZE);
}

void alternate_stacks_start(void)
{
    has_owner = pthread_key_create(&owner, release) == 0;
}

static bool make_stack_if_missing(stack_t *stack, bool may_allocate)
{
    stack_t current;
    if (sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_DISABLE))
        return false;

    char *mapping = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return false;

    mprotect(mapping, GUARD_SIZE, PROT_NONE);
    if (has_owner && (may_allocate || owner < SIGNAL_SAFE_KEYS))
        pthread_setspecific(owner, mapping);
    *stack = (stack_t){.ss_sp = mapping + GUARD_SIZE, .ss_size = STACK_SIZE};
    return true;
}

void alternate_stack_install(void)
{
    stack_t stack;
    if (make_stack_if_missing(&stack, true))
        sigaltstack(&stack, NULL);
}

void alternate_stack_adopt(ucontext_t *context)
{
    make_stack_if_missing(&context->uc_stack, false);
    alternate_stack_answers++;
}
