#include "collector/recorder/attachments/tests.h"

#include <stdlib.h>

#include "collector/recorder/crash/evidence.h"
#include "collector/recorder/journal/arena.h"

/* The C library never frees or changes a value that setenv() was given. */
static PER_JOURNAL const char *last_seen;

void tests_look(void)
{
    const char *seen = getenv(TEST_VARIABLE);
    if (seen == last_seen)
        return;

    LOCK_SCOPE;
    struct journal *journal = session.journal;
    last_seen = seen;
    evidence_save_test(&journal->crash);

    size_t length = strlen(journal->crash.test);
    struct journal_test *test = arena_take_cell(sizeof *test + length);
    if (test) {
        *test = (struct journal_test){journal->latest_test, journal->clock, length};
        memcpy(test->id, journal->crash.test, length);
    }
    journal->latest_test = test ? session_offset(test) : 0;
}
