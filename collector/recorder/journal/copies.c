#include "collector/recorder/journal/copies.h"

#include <errno.h>
#include <linux/mman.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "collector/recorder/journal/peek.h"

enum {
    /* From here on, a second thread saves far more than it costs to start. */
    SMALLEST_HELPED_COPY = 8 * MIB,
    /* More than small pages cost: the system is clearing room, or a virtual machine's host is. */
    SLOW_HUGE_PAGE_NANOSECONDS = JOURNAL_HUGE_PAGE,
};

/* A copy in pieces, each of which ends with a huge page. */
struct copy {
    int file;
    uint64_t start; /* in the journal */
    uint64_t end;
    const char *from;
    _Atomic uint64_t next_page;
    atomic_bool lacks_huge_pages;
    atomic_bool has_failed;
};

static uint64_t thread_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* One takes a quarter of the time of its small pages. Few systems give shared memory any unasked.
 */
static void ask_for_huge_page(struct copy *copy, char *page)
{
    uint64_t start = thread_nanoseconds();
    /* The system refuses a range that has no page yet. */
    *(volatile char *)page = 0;
    if (madvise(page, JOURNAL_HUGE_PAGE, MADV_COLLAPSE) != 0 ||
        thread_nanoseconds() - start > SLOW_HUGE_PAGE_NANOSECONDS)
        copy->lacks_huge_pages = true;
}

/* Through the file, which is three times as fast as touching new shared pages, and cannot fault. */
static bool write_piece(const struct copy *copy, uint64_t at, uint64_t end)
{
    while (at < end) {
        ssize_t count = pwrite(copy->file, copy->from + (at - copy->start), end - at, at);
        if (count <= 0 && errno != EINTR)
            return false;
        at += count > 0 ? count : 0;
    }
    return true;
}

static void *copy_pieces(void *context)
{
    struct copy *copy = context;
    while (!copy->has_failed) {
        uint64_t page = atomic_fetch_add(&copy->next_page, JOURNAL_HUGE_PAGE);
        uint64_t start = page > copy->start ? page : copy->start;
        uint64_t end = page + JOURNAL_HUGE_PAGE < copy->end ? page + JOURNAL_HUGE_PAGE : copy->end;
        if (start >= end)
            break;

        if (end - start == JOURNAL_HUGE_PAGE && !copy->lacks_huge_pages)
            ask_for_huge_page(copy, session_at(page));
        if (!write_piece(copy, start, end))
            copy->has_failed = true;
    }
    return NULL;
}

static void plan(struct copy *copy, const void *inside, const void *from, size_t size)
{
    uint64_t start = session_offset(inside);
    *copy = (struct copy){
        .file = session_file(),
        .start = start,
        .end = start + size,
        .from = from,
        .next_page = start - start % JOURNAL_HUGE_PAGE,
    };
}

bool copy_into_journal(void *inside, const void *from, size_t size)
{
    struct copy copy;
    plan(&copy, inside, from, size);
    if (copy.file < 0)
        return peek(inside, from, size);

    copy_pieces(&copy);
    return !copy.has_failed;
}

/* ---- On another thread */

/* On no stack, as a jump may leave the call that was to finish it. */
static PER_JOURNAL struct {
    atomic_bool is_taken;
    pthread_t thread;
    struct copy copy;
} helper;

/* A driver may fault on the bytes at once, and the record must say by then that they are bad. */
static bool is_all_readable(const void *from, size_t size)
{
    size_t lead = (uintptr_t)from % getpagesize();
    return madvise((char *)from - lead, lead + size, MADV_POPULATE_READ) == 0;
}

/* It must take none of the application's signals. */
static bool start_thread(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    bool is_started = pthread_attr_setsigmask_np(&attributes, &all) == 0 &&
                      pthread_create(&helper.thread, &attributes, copy_pieces, &helper.copy) == 0;
    pthread_attr_destroy(&attributes);
    return is_started;
}

bool copy_start(void *inside, const void *from, size_t size)
{
    if (size < SMALLEST_HELPED_COPY || atomic_exchange(&helper.is_taken, true))
        return false;

    plan(&helper.copy, inside, from, size);
    bool is_started = helper.copy.file >= 0 && is_all_readable(from, size) && start_thread();
    helper.is_taken = is_started;
    return is_started;
}

bool copy_finish(void)
{
    copy_pieces(&helper.copy);
    pthread_join(helper.thread, NULL);

    bool is_whole = !helper.copy.has_failed;
    helper.is_taken = false;
    return is_whole;
}
