#include "collector/recorder/journal/threads.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "collector/recorder/crash/crash.h"
#include "collector/recorder/journal/arena.h"

_Static_assert(sizeof(struct thread) <= ARENA_LARGEST_CELL, "each thread takes one cell");

PER_THREAD struct thread *this_thread;

static PER_JOURNAL uint32_t next_number;
static pthread_key_t ending;
static pthread_once_t ending_made = PTHREAD_ONCE_INIT;

static void end_thread(void *thread)
{
    if (!thread_is_current(thread))
        return;

    LOCK_SCOPE;
    this_thread->shared.used = 0;
    this_thread->shared.busy = 0;
    this_thread->shared.id = 0;
    this_thread = NULL;
}

static void make_ending(void)
{
    pthread_key_create(&ending, end_thread);
}

static struct thread *take_cell(struct journal *journal)
{
    for (uint32_t i = 0; i < journal->thread_count; i++) {
        struct journal_thread *shared = session_at(journal->threads[i]);
        if (shared->id == 0)
            return (void *)((char *)shared - offsetof(struct thread, shared));
    }

    if (journal->thread_count == JOURNAL_THREADS)
        return NULL;

    struct thread *cell = arena_take_cell(sizeof *cell);
    if (cell) {
        journal->threads[journal->thread_count] = session_offset(&cell->shared);
        journal->thread_count++;
    }
    return cell;
}

static struct thread *take_thread(struct journal *journal)
{
    LOCK_SCOPE;
    struct thread *cell = take_cell(journal);
    if (!cell)
        return NULL;

    memset(cell, 0, offsetof(struct thread, shared));
    cell->shared.id = gettid();
    cell->shared.number = next_number++;
    cell->shared.polled = 0;
    return cell;
}

static void find_stack(struct thread *thread)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;

    void *low = NULL;
    size_t size = 0;
    if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
        thread->stack_low = low;
        thread->stack_high = (char *)low + size;
    }
    pthread_attr_destroy(&attributes);
}

struct thread *threads_add(struct journal *journal)
{
    struct thread *thread = take_thread(journal);
    if (!thread) {
        journal->lost_calls++;
        return NULL;
    }

    find_stack(thread);
    pthread_once(&ending_made, make_ending);
    pthread_setspecific(ending, thread);
    crash_enter_thread();
    this_thread = thread;
    return thread;
}

bool threads_are_busy(void)
{
    const struct journal *journal = session.journal;
    for (uint32_t i = 0; i < journal->thread_count; i++) {
        const struct journal_thread *other = session_at(journal->threads[i]);
        if (other != &this_thread->shared && other->busy)
            return true;
    }
    return false;
}
