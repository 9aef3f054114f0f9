#include "minimizer/oracle/misuse.h"

#include "diagnosis/diagnose.h"

struct lifetimes {
    GHashTable *references; /* by object, for those that were made in the trace */
    GHashTable *stale;
};

static void note_use(const struct mention *mention, void *context)
{
    struct lifetimes *lifetimes = context;
    void *object = GUINT_TO_POINTER(mention->object);
    void *count = NULL;
    if (mention->made)
        g_hash_table_insert(lifetimes->references, object, GSIZE_TO_POINTER(1));
    else if (g_hash_table_lookup_extended(lifetimes->references, object, NULL, &count) && !count)
        g_hash_table_add(lifetimes->stale, object);
}

static GHashTable *find_stale_objects(const struct trace *trace)
{
    g_autoptr(GHashTable) references = g_hash_table_new(NULL, NULL);
    struct lifetimes lifetimes = {references, g_hash_table_new(NULL, NULL)};
    FOR_EACH (entry, trace->calls) {
        const struct call *call = *entry;
        call_visit_objects(call, note_use, &lifetimes);
        if (!call_has(call, EFFECT_RETAIN | EFFECT_RELEASE) || call->status != 0)
            continue;

        void *object = GUINT_TO_POINTER(call->arguments[0].object);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(references, object));
        size_t times = 1 + call->repeats;
        size_t left = call_has(call, EFFECT_RETAIN) ? count + times : count - MIN(count, times);
        if (count > 0)
            g_hash_table_insert(references, object, GSIZE_TO_POINTER(left));
    }
    return lifetimes.stale;
}

struct misuse misuse_of(const struct report *report, const struct trace *trace)
{
    struct report with_trace = *report;
    with_trace.trace = (struct trace *)trace;
    return (struct misuse){diagnose_misuse(&with_trace), find_stale_objects(trace)};
}

void misuse_clear(struct misuse *misuse)
{
    g_clear_pointer(&misuse->stale, g_hash_table_unref);
}

bool misuse_has_stale_objects(const struct misuse *misuse)
{
    return g_hash_table_size(misuse->stale) > 0;
}

bool misuse_recurs(const struct misuse *original, const struct misuse *other)
{
    GHashTableIter objects;
    g_hash_table_iter_init(&objects, other->stale);
    for (void *object; g_hash_table_iter_next(&objects, &object, NULL);) {
        if (!g_hash_table_contains(original->stale, object))
            return false;
    }
    return g_strcmp0(other->rule, original->rule) == 0;
}
