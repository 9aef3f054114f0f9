#include "compare/plan.h"

#include "core/edit/changes.h"
#include "core/model/device_memory.h"

enum {
    MOST_WRITTEN_OUT = 255, /* further repetitions of one launch */
    MOST_COPIES = 1 << 17,  /* in all */
    BATCH_BYTES = 512 << 20,
    MOST_BATCHES = 8,
    LEAST_LAUNCH_BYTES = 32 << 10, /* stands for the time that waiting for each one takes */
};

/* ---- Repetitions */

static uint64_t copies_of(const struct call *call)
{
    return call_has(call, EFFECT_LAUNCH) && call->ended ? MIN(call->repeats, MOST_WRITTEN_OUT) : 0;
}

struct trace *trace_for_comparing(const struct trace *original)
{
    /* Each copy takes two ticks, by which all later ones move. */
    size_t count = original->calls.count;
    g_autofree uint64_t *shifts = g_new0(uint64_t, count + 1);
    for (size_t i = 0; i < count; i++)
        shifts[i + 1] =
            MIN(shifts[i] + 2 * copies_of(original->calls.items[i]), 2 * (uint64_t)MOST_COPIES);

    struct trace *trace = trace_copy(original);
    g_autofree bool *keep = g_new0(bool, count + 1);
    trace_keep_calls(trace, keep);
    FOR_EACH (change, trace->changes)
        change->from += shifts[trace_call_index(original, change->from)];

    for (size_t i = 0; i < count; i++) {
        const struct call *call = original->calls.items[i];
        uint64_t copies = (shifts[i + 1] - shifts[i]) / 2;
        uint64_t end = call->ended + shifts[trace_call_index(original, call->ended)];
        for (uint64_t n = 0; n <= copies; n++) {
            struct call *copy = call_copy(call);
            copy->began += shifts[i] + 2 * n;
            copy->ended = n < copies ? copy->began + 1 : end;
            copy->repeats = n < copies ? 0 : call->repeats - copies;
            trace_add_call(trace, copy);
        }
    }

    trace_use_one_thread(trace);
    return trace;
}

/* ---- Choosing */

bool launch_has_results(const struct model *model, const struct call *call)
{
    if (!call_has(call, EFFECT_LAUNCH))
        return false;

    SCOPED(id_list) reached = model_device_memory(model, call);
    FOR_EACH (id, reached) {
        if (!model_object(model, *id)->is_read_only)
            return true;
    }
    return false;
}

static uint64_t bytes_copied(const struct model *model, const struct call *call)
{
    uint64_t bytes = LEAST_LAUNCH_BYTES;
    SCOPED(id_list) reached = model_device_memory(model, call);
    FOR_EACH (id, reached)
        bytes += MIN(model_object(model, *id)->size, UINT32_MAX);
    return bytes;
}

static bool is_first_of_its_kind(const struct model *model, const struct call *call,
                                 GHashTable *seen)
{
    SCOPED(launch) launch = {0};
    model_launch(model, call, &launch);
    g_autofree char *range = launch_range_text(&launch);
    return g_hash_table_add(seen, g_strdup_printf("%u %s %s", launch.program, launch.name, range));
}

struct comparison_plan comparison_plan_for(const struct model *model)
{
    uint64_t total = 0;
    FOR_EACH (call, model->trace->calls)
        total += launch_has_results(model, *call) ? bytes_copied(model, *call) : 0;
    uint64_t spacing = total / ((uint64_t)BATCH_BYTES * MOST_BATCHES) + 1;

    struct comparison_plan plan = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    uint64_t in_batch = 0;
    FOR_EACH (call, model->trace->calls) {
        if (!launch_has_results(model, *call))
            continue;

        /* A fixed step could fall in with the program's own loop, and meet one kernel only. */
        bool is_drawn = g_rand_double(random) * (double)spacing < 1;
        if (!is_first_of_its_kind(model, *call, seen) && !is_drawn)
            continue;

        uint64_t bytes = bytes_copied(model, *call);
        bool starts_batch = plan.count == 0 || in_batch + bytes > BATCH_BYTES;
        in_batch = starts_batch ? bytes : in_batch + bytes;
        *list_add(&plan) = (struct planned_launch){*call, starts_batch};
    }
    return plan;
}

void comparison_plan_clear(struct comparison_plan *plan)
{
    g_free(TAKE(*plan).items);
}
