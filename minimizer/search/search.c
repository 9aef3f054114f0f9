#include "minimizer/search/search.h"

#define QUICK_TEST (100 * G_TIME_SPAN_MILLISECOND)

/* One candidate, from its proposal until its result counts. */
struct attempt {
    struct parsed_trace *base;
    struct trace *candidate;
    size_t pass;
    size_t offer; /* its position among the offers */

    bool is_judged;
    bool was_tested; /* it got past the cheap checks */
    bool is_void;    /* an earlier attempt won meanwhile */
    enum candidate_result result;
    struct parsed_trace *parsed; /* of a candidate that shows the bug */
};

/* One walk through all passes. */
struct round {
    struct search *search;
    enum pass_stage stage;
    GMutex lock; /* of the round and the search */
    GCond settled;
    size_t pass;
    GQueue attempts;
    bool has_gained;
};

struct error *search_new(const struct trace *start, const struct minimizer_job *job,
                         struct search **made)
{
    AUTO(search) search = g_new0(struct search, 1);
    search->job = job;
    search->level = job->test->level;
    search->history = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
    search->offers = offers_new();
    search->results = g_hash_table_new(NULL, NULL);

    search->parsers = g_new0(struct parser *, thread_pool_size(job->pool));
    for (int i = 0; i < thread_pool_size(job->pool); i++)
        TRY(parser_open(job->test->target, &search->parsers[i]));

    search_adopt(search, trace_copy(start));
    *made = g_steal_pointer(&search);
    return NULL;
}

void search_free(struct search *search)
{
    for (int i = 0; i < thread_pool_size(search->job->pool); i++)
        g_clear_pointer(&search->parsers[i], parser_free);
    g_free(search->parsers);
    g_clear_pointer(&search->best, parsed_trace_free);
    g_ptr_array_unref(search->history);
    offers_free(search->offers);
    g_hash_table_unref(search->results);
    g_free(search);
}

static void make_best(struct search *search, struct parsed_trace *parsed)
{
    g_clear_pointer(&search->best, parsed_trace_free);
    search->best = parsed;
    g_ptr_array_add(search->history, trace_copy(parsed->trace));
}

void search_adopt(struct search *search, struct trace *trace)
{
    make_best(search, parsed_trace_new(trace, search->best, search->parsers[0]));
}

static void *result_key(const struct trace *trace)
{
    return GSIZE_TO_POINTER(trace_hash(trace));
}

void search_undo(struct search *search, size_t step)
{
    g_hash_table_insert(search->results, result_key(search->history->pdata[step]),
                        GINT_TO_POINTER(CANDIDATE_GONE));

    struct trace *earlier = trace_copy(search->history->pdata[step - 1]);
    g_ptr_array_set_size(search->history, (int)step - 1);
    search_adopt(search, earlier);
}

void search_report(const struct search *search, const char *step, bool is_milestone)
{
    const struct minimizer_job *job = search->job;
    struct progress progress = {
        .step = step,
        .is_milestone = is_milestone,
        .calls = trace_count_calls(search->best->trace),
        .tokens = search->best->size.of[MEASURE_TOKENS],
        .data = search->best->size.of[MEASURE_DATA],
        .candidates = search->candidates,
        .seconds = (double)(g_get_monotonic_time() - job->started) / G_USEC_PER_SEC,
    };
    if (job->listener)
        job->listener(&progress, job->context);
}

static bool must_stop(const struct search *search)
{
    return time_budget_stops_search(search->job->budget);
}

/* A verdict on replays that were cut off says nothing. */
static enum candidate_result verdict_on(const struct search *search, const struct trace *candidate,
                                        int thread_index)
{
    const struct bug_test *test = search->job->test;
    enum candidate_result result =
        test->judge(test->context, candidate, search->level, thread_index);
    return search->job->budget->stops_search ? CANDIDATE_INVALID : result;
}

bool search_try(struct search *search, struct trace *candidate)
{
    if (must_stop(search))
        return false;

    search->candidates++;
    if (!parsed_trace_prepare(search->best, candidate, search->parsers[0]) ||
        verdict_on(search, candidate, 0) != CANDIDATE_SHOWN)
        return false;

    search_adopt(search, trace_copy(candidate));
    return true;
}

/* ---- Judging, without the lock */

/* Only failures are cached: a candidate that shows the bug becomes the best, and is left behind. */
static enum candidate_result ask_test(struct round *round, const struct trace *candidate,
                                      int thread_index)
{
    struct search *search = round->search;
    void *key = result_key(candidate);

    g_mutex_lock(&round->lock);
    enum candidate_result result = GPOINTER_TO_INT(g_hash_table_lookup(search->results, key));
    g_mutex_unlock(&round->lock);
    if (result != CANDIDATE_SHOWN)
        return result;

    result = verdict_on(search, candidate, thread_index);

    LOCK_SCOPE(&round->lock);
    g_hash_table_insert(search->results, key, GINT_TO_POINTER(result));
    return result;
}

static void judge(struct round *round, struct attempt *attempt, int thread_index)
{
    struct parser *parser = round->search->parsers[thread_index];
    attempt->result = CANDIDATE_INVALID;
    if (!parsed_trace_prepare(attempt->base, attempt->candidate, parser))
        return;

    struct size size = trace_size(attempt->candidate);
    if (size_compare(&size, &attempt->base->size) >= 0)
        return;

    attempt->was_tested = true;
    attempt->result = ask_test(round, attempt->candidate, thread_index);
    if (attempt->result == CANDIDATE_SHOWN)
        attempt->parsed =
            parsed_trace_new(g_steal_pointer(&attempt->candidate), attempt->base, parser);
}

/* ---- Ordering, with the lock */

static void attempt_free(struct attempt *attempt)
{
    parsed_trace_free(attempt->base);
    trace_free(attempt->candidate);
    g_clear_pointer(&attempt->parsed, parsed_trace_free);
    g_free(attempt);
}

static struct attempt *next_attempt(struct round *round, int thread_index)
{
    struct search *search = round->search;
    struct subject subject = {
        .parsed = search->best,
        .trace = search->best->trace,
        .clues = &search->job->test->clues,
        .offers = search->offers,
        .parser = search->parsers[thread_index],
        .is_trusted = search->job->test->target->trusted,
    };

    for (; round->pass < pass_count; round->pass++) {
        const struct pass *pass = &passes[round->pass];
        struct trace *candidate = pass->stage <= round->stage ? pass_propose(pass, subject) : NULL;
        if (!candidate)
            continue;

        struct attempt *attempt = g_new0(struct attempt, 1);
        attempt->base = parsed_trace_share(search->best);
        attempt->candidate = candidate;
        attempt->pass = round->pass;
        attempt->offer = offers_count(search->offers) - 1;
        g_queue_push_tail(&round->attempts, attempt);
        return attempt;
    }
    return NULL;
}

/* What was proposed after the winner, on the guess that it would fail, is offered again. */
static void accept(struct round *round, struct attempt *winner)
{
    make_best(round->search, g_steal_pointer(&winner->parsed));
    offers_rewind(round->search->offers, winner->offer);
    round->pass = winner->pass;
    round->has_gained = true;

    for (struct attempt *later; (later = g_queue_pop_head(&round->attempts));) {
        later->is_void = true;
        if (later->is_judged)
            attempt_free(later);
    }
}

static void settle(struct round *round)
{
    struct search *search = round->search;
    for (struct attempt *first;
         (first = g_queue_peek_head(&round->attempts)) && first->is_judged;) {
        g_queue_pop_head(&round->attempts);
        search->candidates++;
        search->misses = first->result == CANDIDATE_SHOWN ? 0 : search->misses + first->was_tested;

        /* The same edit to the same code would most likely fail again, at the device's price. */
        enum pass_scope scope = passes[first->pass].scope;
        if (first->result == CANDIDATE_GONE && (scope == SCOPE_NODE || scope == SCOPE_MODULE))
            offers_retire(search->offers, first->offer);
        if (first->result == CANDIDATE_SHOWN)
            accept(round, first);

        search_report(search, passes[first->pass].name, false);
        attempt_free(first);
    }
    g_cond_broadcast(&round->settled);
}

/* A thread would only waste its time behind a winner that waits for its turn. */
static bool has_waiting_winner(const struct round *round)
{
    for (const GList *link = round->attempts.head; link; link = link->next) {
        const struct attempt *attempt = link->data;
        if (attempt->is_judged && attempt->result == CANDIDATE_SHOWN)
            return true;
    }
    return false;
}

/*
 * Work done on the guess that earlier attempts fail is lost with each win. Where an attempt costs
 * much, that must be earned by misses in a row.
 */
static bool may_start_attempt(const struct round *round)
{
    enum {
        MISSES_PER_ATTEMPT = 3
    };
    const struct search *search = round->search;
    size_t allowed = 1 + search->tests_are_quick + search->misses / MISSES_PER_ATTEMPT;

    size_t under_way = 0;
    for (const GList *link = round->attempts.head; link; link = link->next)
        under_way += !((const struct attempt *)link->data)->is_judged;
    return under_way < allowed && !has_waiting_winner(round);
}

static void work(void *context, int job G_GNUC_UNUSED, int thread_index)
{
    struct round *round = context;
    LOCK_SCOPE(&round->lock);

    while (!must_stop(round->search)) {
        struct attempt *attempt =
            may_start_attempt(round) ? next_attempt(round, thread_index) : NULL;
        if (!attempt && g_queue_is_empty(&round->attempts))
            return;
        if (!attempt) {
            g_cond_wait(&round->settled, &round->lock);
            continue;
        }

        g_mutex_unlock(&round->lock);
        int64_t started = g_get_monotonic_time();
        judge(round, attempt, thread_index);
        g_mutex_lock(&round->lock);

        if (attempt->was_tested)
            round->search->tests_are_quick = g_get_monotonic_time() - started < QUICK_TEST;
        attempt->is_judged = true;
        if (attempt->is_void)
            attempt_free(attempt);
        else
            settle(round);
    }
}

static bool run_round(struct search *search, enum pass_stage stage)
{
    struct round round = {.search = search, .stage = stage, .attempts = G_QUEUE_INIT};
    g_mutex_init(&round.lock);
    g_cond_init(&round.settled);

    offers_rewind(search->offers, 0);
    thread_pool_run(search->job->pool, thread_pool_size(search->job->pool), work, &round);

    g_mutex_clear(&round.lock);
    g_cond_clear(&round.settled);
    return round.has_gained;
}

bool search_run(struct search *search, enum pass_stage stage)
{
    while (run_round(search, stage))
        continue;
    return !must_stop(search);
}
