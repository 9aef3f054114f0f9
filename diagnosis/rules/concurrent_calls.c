/* The driver faults while several threads are inside calls that are meant to be thread-safe. */
#include "diagnosis/rules.h"
#include "diagnosis/runs/trials.h"

enum {
    RECENT_CALLS = 2000,
    MOST_NAMES = 4,
};

static void note_call(const struct call *call, GHashTable *threads, struct string_list *names)
{
    g_hash_table_add(threads, GUINT_TO_POINTER(call->thread));
    if (names->count < MOST_NAMES && !string_list_has(names, call_api(call)->name))
        string_list_add(names, "%s", call_api(call)->name);
}

/* A thread that only waits races with nobody. */
static bool is_busy(const struct call *call)
{
    return !call_has(call, EFFECT_WAIT | EFFECT_HOST) && !call->callback;
}

static void find_overlaps(const struct trace *trace, GHashTable *threads, struct string_list *names)
{
    size_t count = trace->calls.count;
    const struct call *longest = NULL; /* of the earlier calls, the one that ends last */

    for (size_t i = 0; i < count; i++) {
        const struct call *call = trace->calls.items[i];
        if (!is_busy(call))
            continue;

        bool overlaps = longest && (!longest->ended || longest->ended > call->began);
        if (overlaps && longest->thread != call->thread && count - i <= RECENT_CALLS) {
            note_call(longest, threads, names);
            note_call(call, threads, names);
        }
        if (!overlaps || !call->ended || (longest->ended && call->ended > longest->ended))
            longest = call;
    }
}

bool rule_concurrent_calls(struct diagnosis_context *context)
{
    enum fault_place place = context->fault->place;
    if (place != PLACE_CALL && place != PLACE_DRIVER && place != PLACE_HEAP)
        return false;

    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    SCOPED(string_list) names = {0};
    find_overlaps(context->trace, threads, &names);
    if (names.count == 0)
        return false;

    AUTO(trace) serial = trace_on_one_thread(context->trace);
    enum trial trial = try_change(context, serial, "with all calls on one thread");
    if (trial == TRIAL_UNCHANGED)
        return false;

    add_evidence(context, "The fault: %s.", fault_phrase(context));
    if (trial == TRIAL_CURED)
        add_evidence(context, "With the same calls on one thread, the fault goes away.");

    return conclude(context, VERDICT_SUSPECT_DRIVER,
                    "The driver faults%s%s while %u threads call %s at once, which OpenCL allows.",
                    context->call ? " in " : "",
                    context->call ? call_phrase(context, context->call) : "",
                    g_hash_table_size(threads), keep(context, string_list_in_prose(&names)));
}
