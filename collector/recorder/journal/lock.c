#include "collector/recorder/journal/lock.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Most holders are done sooner than a system call would return. */
    LOOKS_BEFORE_YIELD = 1000,
    LOOKS_BEFORE_SLEEP = LOOKS_BEFORE_YIELD + 64,
    SLEEP_MICROSECONDS = 50,
    /* So many atomic operations cost more than it does to end a favour. */
    TURNS_BEFORE_FAVOUR = 4096,
    MOST_FAVOURS = 1024,
    /* Far longer than a store takes to reach other processors. */
    SETTLING_MICROSECONDS = 10 * 1000,
};

PER_THREAD struct lock_holder lock_holder;
uint64_t lock_uses;

static PER_THREAD struct favour *own_favour;

/* All but the first is for whoever has set that. */
static struct {
    _Alignas(64) atomic_bool is_held;
    bool allows_favours;
    const struct lock_holder *last_holder;
    uint32_t turns; /* that it has had in a row */
    uint32_t favour_count;
    struct favour *favoured;
    _Alignas(64) struct favour favours[MOST_FAVOURS];
} shared;

static bool ask_membarrier(int command)
{
    int error_number = errno;
    bool is_done = syscall(SYS_membarrier, command, 0, 0) == 0;
    errno = error_number;
    return is_done;
}

/* With a second thread, the system takes many milliseconds over this. */
void lock_allow_favours(void)
{
    shared.allows_favours =
        __libc_single_threaded && ask_membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

void lock_forget(void)
{
    memset(&shared, 0, sizeof shared);
    lock_holder = (struct lock_holder){0};
    own_favour = NULL;
}

/* Sleeping in the end lets a holder of lower priority run. */
static void await_clear(const atomic_bool *flag)
{
    for (int looks = 0; atomic_load_explicit(flag, memory_order_acquire); looks++) {
        if (looks >= LOOKS_BEFORE_SLEEP)
            usleep(SLEEP_MICROSECONDS);
        else if (looks >= LOOKS_BEFORE_YIELD)
            sched_yield();
    }
}

/* After the barrier, its thread either sees that it has ended or is seen to be inside. */
static void end_favour(struct favour *favour)
{
    favour->is_in_force = false;

    /* The application may have entered a sandbox since. */
    if (!ask_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
        shared.allows_favours = false;
        usleep(SETTLING_MICROSECONDS);
    }
    await_clear(&favour->is_inside);
}

void lock_take_shared(void)
{
    if (lock_holder.favour) {
        atomic_store_explicit(&lock_holder.favour->is_inside, false, memory_order_release);
        lock_holder.favour = NULL;
    }

    while (atomic_exchange_explicit(&shared.is_held, true, memory_order_acquire))
        await_clear(&shared.is_held);

    if (shared.favoured) {
        end_favour(shared.favoured);
        shared.favoured = NULL;
    }
}

static void grant_favour(void)
{
    if (!own_favour && shared.favour_count < MOST_FAVOURS)
        own_favour = &shared.favours[shared.favour_count++];
    if (!own_favour)
        return;

    own_favour->is_in_force = true;
    shared.turns = 0;
    shared.favoured = own_favour;
    lock_holder.favour = own_favour;
}

void lock_give_shared(void)
{
    shared.turns = shared.last_holder == &lock_holder ? shared.turns + 1 : 0;
    shared.last_holder = &lock_holder;
    if (shared.turns >= TURNS_BEFORE_FAVOUR && shared.allows_favours)
        grant_favour();
    atomic_store_explicit(&shared.is_held, false, memory_order_release);
}
