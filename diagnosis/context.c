#include "diagnosis/context.h"

#include "diagnosis/conversion.h"
#include "diagnosis/runs/checks.h"

/* The text that a function's own `format, ...` give. */
#define FORMATTED(format)                                                                          \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *formatted = g_strdup_vprintf(format, arguments);                                     \
        va_end(arguments);                                                                         \
        formatted;                                                                                 \
    })

struct maker_search {
    GHashTable *makers;
    const struct call *call;
};

static void note_maker(const struct mention *mention, void *data)
{
    struct maker_search *search = data;
    void *key = GUINT_TO_POINTER(mention->object);
    if (mention->made && !g_hash_table_contains(search->makers, key))
        g_hash_table_insert(search->makers, key, (void *)search->call);
}

static void free_replay(void *result)
{
    if (result)
        replay_result_clear(result);
    g_free(result);
}

struct diagnosis_context diagnosis_context_new(const struct report *report)
{
    struct diagnosis_context context = {
        .report = report,
        .trace = report->trace,
        .fault = &report->fault,
        .replayed = trace_copy(report->trace),
        .phrases = g_ptr_array_new_with_free_func(g_free),
        .makers = g_hash_table_new(NULL, NULL),
        .replays_made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_replay),
    };

    FOR_EACH (call, report->trace->calls)
        call_visit_objects(*call, note_maker, &(struct maker_search){context.makers, *call});
    context_set_call(&context, report_call(report));
    return context;
}

void diagnosis_context_clear(struct diagnosis_context *context)
{
    launch_clear(&context->launch);
    outline_clear(&context->outline);
    checks_free(context->checks);
    watch_free(context->watch);
    conversions_free(context->conversions);
    trace_free(context->replayed);
    for (size_t i = 0; i < G_N_ELEMENTS(context->workers); i++)
        warm_worker_free(context->workers[i]);
    diagnosis_clear(&context->diagnosis);
    g_ptr_array_unref(context->phrases);
    g_hash_table_unref(context->makers);
    g_hash_table_unref(context->replays_made);
}

void context_set_call(struct diagnosis_context *context, const struct call *call)
{
    launch_clear(&context->launch);
    outline_clear(&context->outline);

    context->call = call;
    if (launch_describe(context->trace, call, &context->launch))
        context->outline = outline_of(context->trace, context->launch.program);
}

const struct call *maker_of(const struct diagnosis_context *context, uint32_t object)
{
    return g_hash_table_lookup(context->makers, GUINT_TO_POINTER(object));
}

bool is_about_launch(const struct diagnosis_context *context)
{
    return context->launch.call && call_has(context->launch.call, EFFECT_LAUNCH);
}

bool is_kernel_fault(const struct diagnosis_context *context)
{
    return context->fault->place == PLACE_KERNEL && is_about_launch(context);
}

const char *keep(struct diagnosis_context *context, char *text)
{
    g_ptr_array_add(context->phrases, text);
    return text;
}

const char *phrase(struct diagnosis_context *context, const char *format, ...)
{
    return keep(context, FORMATTED(format));
}

void add_evidence(struct diagnosis_context *context, const char *format, ...)
{
    g_autofree char *sentence = FORMATTED(format);
    if (!string_list_has(&context->diagnosis.evidence, sentence))
        string_list_add(&context->diagnosis.evidence, "%s", sentence);
}

bool conclude(struct diagnosis_context *context, enum verdict verdict, const char *format, ...)
{
    context->verdict = verdict;
    context->diagnosis.cause = FORMATTED(format);
    return true;
}

void announce(const struct diagnosis_context *context, const char *format, ...)
{
    g_autofree char *step = FORMATTED(format);
    if (context->listener)
        context->listener(step);
}
