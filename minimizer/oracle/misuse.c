#include "minimizer/oracle/misuse.h"

#include "core/model/model.h"
#include "diagnosis/diagnose.h"

static GHashTable *find_stale_objects(const struct trace *trace)
{
    AUTO(model) model = model_new(trace);
    GHashTable *stale = g_hash_table_new(NULL, NULL);
    FOR_EACH (object, trace->objects) {
        if (model_object(model, object->id)->stale_use)
            g_hash_table_add(stale, GUINT_TO_POINTER(object->id));
    }
    return stale;
}

static struct string_list rules_of(const struct report *report, const struct trace *trace,
                                   bool reads_tokens_only)
{
    struct report with_trace = *report;
    with_trace.trace = (struct trace *)trace;
    return diagnose_misuses(&with_trace, reads_tokens_only);
}

struct misuse misuse_of(const struct report *report, const struct trace *trace)
{
    return (struct misuse){.rules = rules_of(report, trace, true),
                           .stale = find_stale_objects(trace)};
}

struct misuse misuse_of_original(const struct report *report, const struct trace *trace)
{
    struct misuse misuse = misuse_of(report, trace);
    misuse.compiled_rules = rules_of(report, trace, false);
    return misuse;
}

void misuse_clear(struct misuse *misuse)
{
    string_list_clear(&misuse->rules);
    string_list_clear(&misuse->compiled_rules);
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

    FOR_EACH (rule, other->rules) {
        if (!string_list_has(&original->rules, *rule) &&
            !string_list_has(&original->compiled_rules, *rule))
            return false;
    }
    return original->rules.count == 0 || string_list_has(&other->rules, original->rules.items[0]);
}
