#include "collector/recorder/calls/start.h"

#include <pthread.h>

#include "collector/recorder/attachments/tests.h"
#include "collector/recorder/checkpoints/inheritance.h"
#include "collector/recorder/journal/arena.h"
#include "collector/recorder/journal/layouts.h"

static bool has_failed;
static bool is_forked;

/* Most children only exec, so a child's own journal waits for its first call. */
static void leave_journal_to_parent(void)
{
    is_forked = true;
    session_forget();
    this_thread = NULL;
    inheritance_keep();
}

static void start_journal(void)
{
    if (!is_forked) {
        layouts_fill();
        pthread_atfork(inheritance_prepare, inheritance_drop, leave_journal_to_parent);
    }

    struct journal *journal = session_make_journal(is_forked);
    has_failed = !journal;
    if (journal) {
        arena_start(journal, session.budget);
        session.journal = journal;
        inheritance_adopt();
        tests_look();
    }
}

struct journal *recorder_journal(void)
{
    if (session.journal)
        return session.journal;

    LOCK_SCOPE;
    if (!session.journal && !has_failed)
        start_journal();
    return session.journal;
}

struct thread *recorder_add_thread(void)
{
    struct journal *journal = recorder_journal();
    return journal ? threads_add(journal) : NULL;
}
