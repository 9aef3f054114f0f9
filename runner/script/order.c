#include "runner/script/order.h"

/* The steps of one of the worker's threads, or of one callback. */
struct lane {
    uint32_t first;
    uint32_t last;
    bool is_used;
    uint64_t taken_until;
};

struct thread_span {
    uint64_t last_tick;
    struct lane *lane;
};

struct end {
    uint64_t tick;
    uint32_t step;
};

static uint64_t end_tick(const struct step_origin *origin)
{
    return origin->ended ? MAX(origin->ended, origin->began) : UINT64_MAX;
}

static GHashTable *find_spans(const struct script *script)
{
    GHashTable *spans = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (origin, script->origins) {
        struct thread_span *span = g_hash_table_lookup(spans, GUINT_TO_POINTER(origin->thread));
        if (!span) {
            span = g_new0(struct thread_span, 1);
            g_hash_table_insert(spans, GUINT_TO_POINTER(origin->thread), span);
        }
        span->last_tick = MAX(span->last_tick, end_tick(origin));
    }
    return spans;
}

/* One lane serves the application's short-lived threads in turn. */
static struct lane *lane_of_thread(struct lane *lanes, GHashTable *spans,
                                   const struct step_origin *origin)
{
    struct thread_span *span = g_hash_table_lookup(spans, GUINT_TO_POINTER(origin->thread));
    if (span->lane)
        return span->lane;

    span->lane = lanes;
    while (span->lane < &lanes[MOST_THREADS - 1] && span->lane->is_used &&
           span->lane->taken_until >= origin->began)
        span->lane++;
    span->lane->taken_until = MAX(span->lane->taken_until, span->last_tick);
    return span->lane;
}

static void add_to_lane(struct script *script, struct lane *lane, uint32_t step)
{
    if (lane->is_used)
        script->steps.items[lane->last].next = step;
    else
        lane->first = step;
    lane->last = step;
    lane->is_used = true;
}

static struct step_numbers put_firsts(struct script *script, const struct lane *lanes, size_t count)
{
    g_autofree uint32_t *firsts = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        firsts[i] = lanes[i].is_used ? lanes[i].first : NO_STEP;
    return (struct step_numbers){script_put(script, firsts, count * sizeof *firsts, 0).number,
                                 count};
}

static int compare_ends(const void *a, const void *b)
{
    uint64_t first = ((const struct end *)a)->tick;
    uint64_t second = ((const struct end *)b)->tick;
    return (first > second) - (first < second);
}

static void order_ends(struct script *script)
{
    size_t count = script->steps.count;
    g_autofree struct end *ends = g_new(struct end, count);
    for (size_t i = 0; i < count; i++)
        ends[i] = (struct end){end_tick(&script->origins.items[i]), i};
    qsort(ends, count, sizeof *ends, compare_ends);

    g_autofree uint32_t *order = g_new(uint32_t, count);
    size_t ended = 0;
    for (size_t i = 0; i < count; i++) {
        while (ended < count && ends[ended].tick < script->origins.items[i].began)
            ended++;
        script->steps.items[i].ends_before = ended;
        order[i] = ends[i].step;
    }
    script->header.end_order =
        (struct step_numbers){script_put(script, order, count * sizeof *order, 0).number, count};
}

void script_order_steps(struct script *script)
{
    struct lane threads[MOST_THREADS] = {0};
    g_autofree struct lane *callbacks = g_new0(struct lane, script->header.callbacks.count);
    g_autoptr(GHashTable) spans = find_spans(script);

    size_t thread_count = 1;
    bool has_callback_steps = false;
    for (size_t i = 0; i < script->steps.count; i++) {
        const struct step_origin *origin = &script->origins.items[i];
        if (origin->callback) {
            add_to_lane(script, &callbacks[origin->callback], i);
            has_callback_steps = true;
        } else {
            struct lane *lane = lane_of_thread(threads, spans, origin);
            add_to_lane(script, lane, i);
            thread_count = MAX(thread_count, (size_t)(lane - threads) + 1);
        }
    }

    script->header.threads = put_firsts(script, threads, thread_count);
    script->header.callbacks = put_firsts(script, callbacks, script->header.callbacks.count);
    if (thread_count > 1 || has_callback_steps)
        order_ends(script);
}
