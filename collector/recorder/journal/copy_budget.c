#include "collector/recorder/journal/copy_budget.h"

/*
 * A byte is reckoned at a nanosecond, which is about what it costs to copy into new pages. Counting
 * bytes rather than measuring keeps a loaded machine from losing data.
 */
static const struct {
    size_t grant; /* at the start, so that a short run is recorded whole */
    size_t percent_of_time;
} terms[COPY_PURPOSES] = {
    [FOR_SMALL_COPIES] = {32 * MIB, 3}, [FOR_LARGE_COPIES] = {72 * MIB, 2},
    [FOR_CHECKPOINTS] = {0, 1},         [FOR_COMPARISONS] = {32 * MIB, 3},
    [FOR_ADDRESSES] = {8 * MIB, 1},
};

static PER_JOURNAL size_t spent[COPY_PURPOSES];

size_t copy_budget_left(enum copy_purpose purpose)
{
    if (session.exact)
        return SIZE_MAX;

    size_t earned = terms[purpose].grant + session_time() / 100 * terms[purpose].percent_of_time;
    return earned > spent[purpose] ? earned - spent[purpose] : 0;
}

void copy_budget_spend(enum copy_purpose purpose, size_t bytes)
{
    spent[purpose] += bytes;
}

bool copy_budget_take(enum copy_purpose purpose, size_t bytes)
{
    if (bytes > copy_budget_left(purpose))
        return false;

    copy_budget_spend(purpose, bytes);
    return true;
}
