#include "minimizer/minimizer.h"

#include "core/edit/shrinking.h"
#include "minimizer/fingerprint.h"
#include "minimizer/passes/anchor.h"
#include "minimizer/passes/slice.h"
#include "minimizer/search/search.h"

enum {
    DRIFTS_PER_LEVEL = 2
};

void minimized_clear(struct minimized *minimized)
{
    trace_free(minimized->trace);
    g_free(minimized->fingerprint);
    *minimized = (struct minimized){0};
}

static bool shows_bug(const struct search *search, const struct trace *trace,
                      enum check_level level)
{
    const struct bug_test *test = search->job->test;
    return test->judge(test->context, trace, level, 0) == CANDIDATE_SHOWN;
}

/* ---- Code that passes can edit */

static void adopt_editable_form(struct search *search, size_t index)
{
    const struct trace *trace = search->best->trace;
    g_autoptr(GPtrArray) forms = api_shrinkings[trace_api(trace)]->editable_forms(trace, index);
    for (unsigned i = 0; i < forms->len && !time_budget_stops_search(search->job->budget); i++) {
        search->candidates++;
        if (shows_bug(search, forms->pdata[i], search->level)) {
            search_adopt(search, trace_copy(forms->pdata[i]));
            return;
        }
    }
}

static void adopt_editable_forms(struct search *search)
{
    if (!api_shrinkings[trace_api(search->best->trace)]->editable_forms)
        return;

    for (size_t i = search->best->trace->calls.count; i-- > 0;)
        adopt_editable_form(search, i);
}

/* ---- What is known of the faulting statement */

static void anchor_bad_read(struct search *search)
{
    AUTO(trace) anchored = anchor_read(search->best, &search->job->test->clues);
    if (anchored)
        search_try(search, anchored);
}

static void slice_to_fault(struct search *search)
{
    const struct bug_test *test = search->job->test;
    const struct node *kernel = NULL;
    const struct unit *unit =
        parsed_trace_find_launch(search->best, test->clues.call_number, &kernel);
    int line = unit && test->find_line ? test->find_line(test->context, search->best->trace) : 0;
    if (!line)
        return;

    g_autoptr(GPtrArray) slices = slices_for_line(search->best, unit, line, &test->clues);
    for (unsigned i = 0; i < slices->len && !search_try(search, slices->pdata[i]); i++)
        continue;
    search_report(search, "slice", false);
}

/* False where it was stopped. */
static bool cut_to_fault(struct search *search)
{
    slice_to_fault(search);
    anchor_bad_read(search);
    return search_run(search, STAGE_SLICED);
}

/* ---- Confirming */

static void take_result(const struct search *search, struct minimized *result)
{
    const struct bug_test *test = search->job->test;
    const struct trace *best = search->best->trace;
    minimized_clear(result);
    result->trace = test->complete ? test->complete(test->context, best) : trace_copy(best);
    result->fingerprint = parsed_trace_fingerprint(search->best, test->clues.call_number);
}

static bool confirm(const struct search *search, struct minimized *result)
{
    const struct bug_test *test = search->job->test;
    search_report(search, "confirming", true);

    time_budget_set_confirming(search->job->budget, true);
    bool is_confirmed = !test->confirm || test->confirm(test->context, search->best->trace);
    if (is_confirmed)
        take_result(search, result);
    time_budget_set_confirming(search->job->budget, false);
    return is_confirmed;
}

/* The step of the history at which a cheaper judge lost the bug without noticing. */
static size_t find_drift(const struct search *search)
{
    search_report(search, "going back", true);
    time_budget_set_confirming(search->job->budget, true);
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
    time_budget_set_confirming(search->job->budget, false);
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

/* ---- Together */

/* A slice comes to the fault as the original does, so the study may follow it, and then costs far
 * less. */
static bool trim_and_cut(struct search *search, struct minimized *result)
{
    const struct bug_test *test = search->job->test;
    bool knows_fault = test->clues.is_bad_access || test->clues.is_hang || test->clues.is_assertion;
    adopt_editable_forms(search);
    if (!search_run(search, STAGE_TRIM) || (knows_fault && !cut_to_fault(search)))
        return false;

    /* At the limit there may be no time to go back from a result that is not confirmed. */
    if (search->job->budget->limit && search->history->len > 1)
        confirm(search, result);

    if (test->study)
        test->study(test->context, search->best->trace);
    search->level = test->level;
    if (!knows_fault && test->clues.is_bad_access)
        cut_to_fault(search);
    return search_run(search, STAGE_CUT);
}

struct error *minimize(const struct trace *start, const struct minimizer_job *job,
                       struct minimized *minimized)
{
    AUTO(search) search = NULL;
    TRY(search_new(start, job, &search));

    SCOPED(minimized) result = {0};
    bool finished = trim_and_cut(search, &result);
    for (int drifts = 1; !confirm(search, &result); drifts++) {
        finished &= !job->budget->is_over;
        if (job->budget->is_over || search->history->len == 1)
            break;
        finished &= recover_from_drift(search, drifts);
    }

    if (!result.trace && !job->budget->is_over)
        take_result(search, &result);
    result.candidates = search->candidates;
    result.finished = finished;
    *minimized = TAKE(result);
    return NULL;
}
