#include "collector/recorder/journal/copy_budget.h"

/*
 * A byte is reckoned at a nanosecond, which is about what it costs to copy into new pages. Counting
 * bytes rather than measuring keeps a loaded machine from losing data.
 */
static const struct {
    size_t grant; /* at the start, so that a short run is recorded whole */
    size_t percent_of_time;
} terms[RATIONS] = {
    [RATION_SMALL_COPIES] = {32 * MIB, 3}, [RATION_LARGE_COPIES] = {72 * MIB, 2},
    [RATION_CHECKPOINTS] = {0, 1},         [RATION_COMPARISONS] = {32 * MIB, 3},
    [RATION_ADDRESSES] = {8 * MIB, 1},
};

static PER_JOURNAL size_t spent[RATIONS];

size_t ration_left(enum ration ration)
{
    if (session.exact)
        return SIZE_MAX;

    size_t earned = terms[ration].grant + session_time() / 100 * terms[ration].percent_of_time;
    return earned > spent[ration] ? earned - spent[ration] : 0;
}

void ration_spend(enum ration ration, size_t bytes)
{
    spent[ration] += bytes;
}

bool ration_take(enum ration ration, size_t bytes)
{
    if (bytes > ration_left(ration))
        return false;

    ration_spend(ration, bytes);
    return true;
}
