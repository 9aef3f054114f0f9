#include "minimizer/minimizer.h"

#include "minimizer/fingerprint.h"
#include "minimizer/passes/anchor.h"
#include "minimizer/search/search.h"

enum {
    DRIFTS_PER_LEVEL = 2
};

void minimized_clear(struct minimized *minimized)
{
    trace_free(minimized->trace);
    g_free(minimized->fingerprint);
}

static bool shows_bug(const struct search *search, const struct trace *trace,
                      enum check_level level)
{
    const struct bug_test *test = search->job->test;
    return test->judge(test->context, trace, level, 0) == CANDIDATE_SHOWN;
}

static void anchor_bad_read(struct search *search)
{
    AUTO(trace) anchored = anchor_read(search->best, &search->job->test->clues);
    if (anchored && parsed_trace_prepare(search->best, anchored, search->parsers[0]) &&
        shows_bug(search, anchored, search->level))
        search_adopt(search, g_steal_pointer(&anchored));
}

static bool trim_and_cut(struct search *search)
{
    const struct bug_test *test = search->job->test;
    if (!search_run(search, STAGE_TRIM))
        return false;

    if (test->study)
        test->study(test->context, search->best->trace);
    search->level = test->level;
    anchor_bad_read(search);
    return search_run(search, STAGE_CUT);
}

static bool is_confirmed(const struct search *search)
{
    const struct bug_test *test = search->job->test;
    search_report(search, "confirming", true);
    return !test->confirm || test->confirm(test->context, search->best->trace);
}

/* The step of the history at which a cheaper judge lost the bug without noticing. */
static size_t find_drift(const struct search *search)
{
    search_report(search, "going back", true);
    enum check_level level = search->level;
    while (level < LEVEL_FRESH && shows_bug(search, search->best->trace, level))
        level++;

    size_t good = 0;
    size_t bad = search->history->len - 1;
    while (bad - good > 1) {
        size_t middle = good + (bad - good) / 2;
        if (shows_bug(search, search->history->pdata[middle], level))
            good = middle;
        else
            bad = middle;
    }
    return bad;
}

/* Where even the surest judge keeps drifting, the last trace that can be confirmed must do. */
static bool recover_from_drift(struct search *search, int drifts)
{
    search_undo(search, find_drift(search));

    enum check_level level = search->job->test->level + drifts / DRIFTS_PER_LEVEL;
    if (level > LEVEL_FRESH)
        return true;

    search->level = level;
    return search_run(search, STAGE_CUT);
}

struct error *minimize(const struct trace *start, const struct minimizer_job *job,
                       struct minimized *result)
{
    AUTO(search) search = NULL;
    TRY(search_new(start, job, &search));

    bool finished = trim_and_cut(search);
    for (int drifts = 1; !is_confirmed(search) && search->history->len > 1; drifts++)
        finished &= recover_from_drift(search, drifts);

    *result = (struct minimized){
        .trace = trace_copy(search->best->trace),
        .fingerprint = parsed_trace_fingerprint(search->best, job->test->clues.call_number),
        .candidates = search->candidates,
        .finished = finished,
    };
    return NULL;
}
