#include "collector/recorder/checkpoints/checkpoints.h"

#include "collector/recorder/checkpoints/cut.h"
#include "collector/recorder/checkpoints/pause.h"
#include "collector/recorder/journal/copy_budget.h"
#include "collector/recorder/journal/log.h"
#include "collector/recorder/objects/queues.h"
#include "collector/recorder/objects/storage.h"
#include "core/journal/budget.h"

/* Fractions of the budget. */
enum {
    LOG_DUE = 128,     /* so much log makes a checkpoint worth its small cost */
    LOG_OVERDUE = 4,   /* and so much, worth a larger one */
    LOG_LONGEST = 2,   /* a report holds no more calls than this */
    CONTENTS_DUE = 4,  /* so much of copied contents makes one worth while too */
    ROOM_PRESSED = 8,  /* with less room, any checkpoint is better than none */
    ROOM_STARVED = 32, /* with less, even calls that may be unfinished must go */
    OVERDUE_COPY = 4,  /* what an overdue checkpoint may copy, whatever the copy budget */
};

enum {
    /* What a cut costs besides its bytes, in the bytes of the copy budget. */
    CUT_OVERHEAD = 100 * KIB,
    SURVEY_INTERVAL_NANOSECONDS = 5 * 1000 * 1000,
};

static PER_JOURNAL uint64_t next_survey;

struct choice {
    bool cuts;
    bool forced;
    size_t limit; /* of bytes to copy */
};

static size_t share(int fraction)
{
    return session.budget / fraction;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* However large the budget, a log must stay short enough to be read and replayed quickly. */
static bool log_exceeds(int fraction)
{
    size_t budget = session.budget < BUDGET_DEFAULT ? session.budget : BUDGET_DEFAULT;
    return log_usage()->record_bytes >= budget / fraction;
}

static bool is_pressed(void)
{
    return arena_room() < share(ROOM_PRESSED);
}

static bool is_starved(void)
{
    return arena_room() < larger(share(ROOM_STARVED), 4 * (size_t)ARENA_UNIT);
}

static bool oldest_can_go(void)
{
    const struct journal *journal = session.journal;
    if (log_epoch_count() == 1)
        return false;

    for (uint32_t number = journal->oldest_epoch + 1; number <= journal->newest_epoch; number++) {
        if (log_epoch(number)->seals == 0 && log_epoch(number)->supersedes)
            return true;
    }

    bool next_is_sealed = log_epoch(journal->oldest_epoch + 1)->seals == 0;
    return log_epoch_count() == JOURNAL_EPOCHS || (next_is_sealed ? is_pressed() : is_starved());
}

static void drop_needless_epochs(void)
{
    cut_check_seals();
    while (oldest_can_go())
        log_drop_oldest();
}

/* Where the room is taken by objects and not by the epoch, a cut would free nothing. */
static bool must_cut(void)
{
    const struct log_usage *usage = log_usage();
    if (log_exceeds(LOG_LONGEST))
        return true;
    return is_pressed() && log_epoch_count() == 1 &&
           usage->record_bytes + usage->kept_bytes > share(ROOM_STARVED);
}

/* How many bytes of contents a checkpoint may copy now. */
static size_t affordable_bytes(bool is_overdue)
{
    size_t time = larger(copy_budget_left(FOR_CHECKPOINTS), CUT_OVERHEAD) - CUT_OVERHEAD;
    if (is_overdue)
        time = larger(time, share(OVERDUE_COPY));

    size_t reserve = must_cut() ? 2 * share(ROOM_STARVED) : share(ROOM_PRESSED);
    size_t room = larger(arena_room(), reserve) - reserve;
    return time < room ? time : room;
}

/* False where no checkpoint is to be made now; else gives how much it may copy. */
static bool choose_cut(size_t *limit)
{
    const struct log_usage *usage = log_usage();
    size_t size = usage->record_bytes + usage->kept_bytes;
    bool is_due = log_exceeds(LOG_DUE) || size >= share(CONTENTS_DUE);
    bool is_overdue = log_exceeds(LOG_OVERDUE) || must_cut();
    bool could_mend = usage->lossy && usage->record_bytes > 0;

    if (!(is_due || is_overdue || could_mend) || cut_is_open())
        return false;
    if (!must_cut() && (session.is_whole || (!session.exact && session_time() < next_survey)))
        return false;
    next_survey = session_time() + SURVEY_INTERVAL_NANOSECONDS;

    *limit = affordable_bytes(is_overdue);
    if (must_cut())
        return true;

    /* New pages for the log cost more than a short wait, after which old ones can be used again. */
    bool would_block = queues_would_block_reads(is_due && cut_can_be_whole(*limit));
    if (queues_have_user_events() || ((*limit == 0 || would_block) && !is_overdue))
        return false;

    /* An epoch that has lost contents is not worth keeping long, whatever follows it. */
    bool is_long = log_exceeds(LOG_DUE) || usage->skipped_bytes >= session.budget;
    return cut_can_be_whole(*limit) || (usage->lossy && is_long);
}

static struct choice tidy_and_choose(void)
{
    LOCK_SCOPE;
    log_wants_tending = false;
    drop_needless_epochs();

    struct choice choice = {.forced = must_cut()};
    choice.cuts = choose_cut(&choice.limit);
    return choice;
}

void checkpoints_make_room(void)
{
    LOCK_SCOPE;
    if (!is_starved())
        return;

    drop_needless_epochs();
    if (is_starved() && must_cut() && !pause_is_on) {
        cut_without_contents();
        drop_needless_epochs();
    }
}

void checkpoints_tend(uint64_t queue)
{
    struct choice choice = tidy_and_choose();
    if (!choice.cuts && !storage_is_wanted())
        return;

    if (!pause_others()) {
        /* Other threads are seldom in a call for long. */
        log_wants_tending = true;
        checkpoints_make_room();
        return;
    }

    if (choice.cuts) {
        /* A GPU's driver takes its time over even a small read. */
        uint64_t start = session_time();
        size_t copied = cut_with_contents(choice.limit, choice.forced);
        LOCK_SCOPE;
        copy_budget_spend(FOR_CHECKPOINTS, larger(copied + CUT_OVERHEAD, session_time() - start));
        drop_needless_epochs();
    }
    if (pause_holds())
        storage_find(queue);
    pause_end();
}

void checkpoints_take_inputs(void)
{
    if (!pause_others())
        return;

    size_t room;
    {
        LOCK_SCOPE;
        drop_needless_epochs();
        room = arena_room() - arena_room() / ROOM_PRESSED;
    }
    cut_with_inputs(room);
    pause_end();

    LOCK_SCOPE;
    drop_needless_epochs();
}
