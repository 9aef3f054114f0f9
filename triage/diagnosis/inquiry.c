#include "triage/diagnosis/inquiry.h"

#include "triage/diagnosis/conversion.h"
#include "triage/diagnosis/runs/checks.h"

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

static void note_maker(const struct mention *mention, void *context)
{
    struct maker_search *search = context;
    void *key = GUINT_TO_POINTER(mention->object);
    if (mention->made && !g_hash_table_contains(search->makers, key))
        g_hash_table_insert(search->makers, key, (void *)search->call);
}

static void free_play(void *result)
{
    if (result)
        play_result_clear(result);
    g_free(result);
}

struct inquiry inquiry_new(const struct report *report)
{
    struct inquiry inquiry = {
        .report = report,
        .trace = report->trace,
        .fault = &report->fault,
        .played = trace_copy(report->trace),
        .phrases = g_ptr_array_new_with_free_func(g_free),
        .makers = g_hash_table_new(NULL, NULL),
        .plays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_play),
    };

    FOR_EACH (call, report->trace->calls)
        call_visit_objects(*call, note_maker, &(struct maker_search){inquiry.makers, *call});
    inquiry_set_call(&inquiry, report_call(report));
    return inquiry;
}

void inquiry_clear(struct inquiry *inquiry)
{
    launch_clear(&inquiry->launch);
    outline_clear(&inquiry->outline);
    checks_free(inquiry->checks);
    watch_free(inquiry->watch);
    conversions_free(inquiry->conversions);
    trace_free(inquiry->played);
    for (size_t i = 0; i < G_N_ELEMENTS(inquiry->players); i++)
        player_free(inquiry->players[i]);
    diagnosis_clear(&inquiry->diagnosis);
    g_ptr_array_unref(inquiry->phrases);
    g_hash_table_unref(inquiry->makers);
    g_hash_table_unref(inquiry->plays);
}

void inquiry_set_call(struct inquiry *inquiry, const struct call *call)
{
    launch_clear(&inquiry->launch);
    outline_clear(&inquiry->outline);

    inquiry->call = call;
    if (launch_describe(inquiry->trace, call, &inquiry->launch))
        inquiry->outline = outline_of(inquiry->trace, inquiry->launch.program);
}

const struct call *maker_of(const struct inquiry *inquiry, uint32_t object)
{
    return g_hash_table_lookup(inquiry->makers, GUINT_TO_POINTER(object));
}

bool is_about_launch(const struct inquiry *inquiry)
{
    return inquiry->launch.call && call_is(inquiry->launch.call, TRAIT_LAUNCH);
}

bool is_kernel_fault(const struct inquiry *inquiry)
{
    return inquiry->fault->place == PLACE_KERNEL && is_about_launch(inquiry);
}

const char *keep(struct inquiry *inquiry, char *text)
{
    g_ptr_array_add(inquiry->phrases, text);
    return text;
}

const char *phrase(struct inquiry *inquiry, const char *format, ...)
{
    return keep(inquiry, FORMATTED(format));
}

void add_evidence(struct inquiry *inquiry, const char *format, ...)
{
    g_autofree char *sentence = FORMATTED(format);
    if (!string_list_has(&inquiry->diagnosis.evidence, sentence))
        string_list_add(&inquiry->diagnosis.evidence, "%s", sentence);
}

bool conclude(struct inquiry *inquiry, enum verdict verdict, const char *format, ...)
{
    inquiry->verdict = verdict;
    inquiry->diagnosis.cause = FORMATTED(format);
    return true;
}

void announce(const struct inquiry *inquiry, const char *format, ...)
{
    g_autofree char *step = FORMATTED(format);
    if (inquiry->listener)
        inquiry->listener(step);
}
