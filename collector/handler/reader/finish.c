#include "collector/handler/reader/finish.h"

#include "collector/handler/reader/changes.h"
#include "collector/handler/reader/sites.h"

/* ---- Repeats */

static bool is_in_flight(const struct inflight_calls *inflight, const struct call *call)
{
    return call == inflight->in_flight || call == inflight->previous ||
           call == inflight->earliest_launch || call == inflight->latest_launch;
}

static bool is_repeat(const struct call *last, const struct call *call)
{
    if (last->id != call->id || last->thread != call->thread || last->callback != call->callback ||
        last->site != call->site || last->status != call->status || !last->ended || !call->ended ||
        last->restores || call->result.kind != VALUE_NULL || last->result.kind != VALUE_NULL)
        return false;

    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        if (!value_equal(&last->arguments[i], &call->arguments[i]))
            return false;
    }
    return true;
}

static uint64_t number_at(size_t index)
{
    return 2 * index + 1;
}

static void fold_repeats(struct reading *reading, const struct inflight_calls *inflight)
{
    struct call *last = NULL;
    FOR_EACH (step, reading->steps) {
        uint64_t number = number_at(reading->trace->calls.count);
        if (step->record && changes_add_due(reading, step->record->began, number))
            last = NULL;

        struct call *call = g_steal_pointer(&step->call);
        if (last && !is_in_flight(inflight, last) && !is_in_flight(inflight, call) &&
            is_repeat(last, call)) {
            last->repeats += 1 + call->repeats;
            last->ended = call->ended;
            call_free(call);
        } else {
            *list_add(&reading->trace->calls) = call;
            last = call;
        }
    }
    reading->steps.count = 0;
    changes_add_due(reading, UINT64_MAX, number_at(reading->trace->calls.count));
}

/* ---- Numbers */

/* Call N, from 0, begins at tick 2N + 1, and ends just after the last call that began before. */
static void renumber(struct trace *trace)
{
    g_autofree uint64_t *ends = g_new0(uint64_t, trace->calls.count + 1);
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        bool overlaps = !call->restores && i + 1 < trace->calls.count &&
                        trace->calls.items[i + 1]->began < call->ended;
        if (call->ended)
            ends[i] = 2 * (overlaps ? MAX(trace_call_index(trace, call->ended), i + 1) : i + 1);
    }

    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < trace->calls.count; i++) {
        struct call *call = (struct call *)trace->calls.items[i];
        void *thread = GUINT_TO_POINTER(call->thread);
        if (!call->restores && !g_hash_table_contains(threads, thread))
            g_hash_table_insert(threads, thread, GUINT_TO_POINTER(g_hash_table_size(threads)));

        call->thread = call->restores ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(threads, thread));
        call->began = number_at(i);
        call->ended = ends[i];
    }
}

void finish_trace(struct reading *reading, const struct inflight_calls *inflight)
{
    reading_sort(reading);
    sites_add_all(reading);
    fold_repeats(reading, inflight);
    renumber(reading->trace);
    trace_drop_unused(reading->trace);
}
