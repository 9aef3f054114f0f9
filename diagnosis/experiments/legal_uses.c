#include "diagnosis/experiments/legal_uses.h"

#include "core/report/frames.h"
#include "diagnosis/context/phrases.h"

enum {
    RECENT_CALLS = 2000,
    MOST_NAMES = 4,
};

struct use {
    const char *cause; /* NULL where the trace has no such use */
    bool is_at_fault;  /* the fault came within it, which counts where no trial can be made */
    int line;
    const struct call *call;
};

/* Takes the use out of `trace`. */
typedef struct use use_remover(struct diagnosis_context *context, struct trace *trace);

static bool is_in_driver(const struct fault *fault)
{
    return fault_is_inside_call(fault) || fault->place == PLACE_DRIVER ||
           fault->place == PLACE_HEAP;
}

/* ---- printf */

GPtrArray *find_printfs(const struct diagnosis_context *context)
{
    GPtrArray *found = g_ptr_array_new();
    if (!is_kernel_fault(context))
        return found;

    const struct launch *launch = &context->launch;
    g_autoptr(GPtrArray) functions =
        facts_reachable(program_facts(context->reader, launch->program), launch->name);
    for (unsigned i = 0; i < functions->len; i++) {
        const struct source_function *function = functions->pdata[i];
        FOR_EACH (call, function->calls) {
            if (strcmp(call->name, "printf") == 0)
                g_ptr_array_add(found, call);
        }
    }
    return found;
}

void drop_printf(const struct diagnosis_context *context, struct trace *trace)
{
    trace_add_prelude(trace, context->launch.program, "#undef printf\n#define printf(...) 0\n");
}

static struct use remove_printf(struct diagnosis_context *context, struct trace *trace)
{
    struct use use = {0};
    g_autoptr(GPtrArray) calls = find_printfs(context);
    if (calls->len == 0)
        return use;

    drop_printf(context, trace);
    FOR_EACH (frame, report_stack(context->report)->frames)
        use.is_at_fault |= frame->function && strstr(frame->function, "printf");

    use.line = calls->len == 1 ? ((const struct source_call *)calls->pdata[0])->line : 0;
    use.cause = phrase(context,
                       "Kernel %s faults in the driver's handling of its printf%s%s, whose format "
                       "has a value for each conversion: %s.",
                       context->launch.name, use.line ? " at " : "",
                       use.line ? line_phrase(context, use.line) : "", fault_phrase(context));
    return use;
}

/* ---- A last release inside a callback */

static struct use remove_release(struct diagnosis_context *context, struct trace *trace)
{
    const struct call *release = NULL;
    FOR_EACH (call, context->trace->calls) {
        if ((*call)->callback && call_has(*call, EFFECT_RELEASE))
            release = *call;
    }

    uint32_t object = release ? release->arguments[0].object : 0;
    if (!release || model_object(context->model, object)->end != release ||
        !is_in_driver(context->fault))
        return (struct use){0};

    trace_drop_releases(trace, object);
    const struct call *call = context->call;
    return (struct use){
        phrase(context,
               "%s drops the last reference to %s inside a callback, which %s allows, and the "
               "driver goes on using the freed %s.",
               call_phrase(context, release), object_phrase(context, object), api_title(context),
               kind_phrase(context, object)),
        call && !call->ended && call->thread == release->thread && call->began <= release->began,
        .call = release,
    };
}

/* ---- Calls on several threads at once */

static void note_call(const struct call *call, GHashTable *threads, struct string_list *names)
{
    g_hash_table_add(threads, GUINT_TO_POINTER(call->thread));
    if (names->count < MOST_NAMES && !string_list_has(names, call_api(call)->name))
        string_list_add(names, "%s", call_api(call)->name);
}

static void find_overlaps(const struct trace *trace, size_t recent, GHashTable *threads,
                          struct string_list *names)
{
    size_t count = trace->calls.count;
    const struct call *longest = NULL; /* of the earlier calls, the one that ends last */

    for (size_t i = 0; i < count; i++) {
        /* A thread that only waits races with nobody. */
        const struct call *call = trace->calls.items[i];
        if (call_has(call, EFFECT_WAIT | EFFECT_HOST) || call->callback)
            continue;

        bool overlaps = longest && (!longest->ended || longest->ended > call->began);
        if (overlaps && longest->thread != call->thread && count - i <= recent) {
            note_call(longest, threads, names);
            note_call(call, threads, names);
        }
        if (!overlaps || !call->ended || (longest->ended && call->ended > longest->ended))
            longest = call;
    }
}

static struct use remove_threads(struct diagnosis_context *context, struct trace *trace)
{
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    SCOPED(string_list) names = {0};
    if (!is_in_driver(context->fault))
        return (struct use){0};

    /* Damage that was done earlier counts only where one thread is seen to cure it. */
    find_overlaps(trace, RECENT_CALLS, threads, &names);
    bool is_recent = names.count > 0;
    if (!is_recent && context->row)
        find_overlaps(trace, SIZE_MAX, threads, &names);
    if (names.count == 0)
        return (struct use){0};

    trace_use_one_thread(trace);
    return (struct use){
        phrase(context, "The driver faults%s%s while %u threads call %s at once, which %s allows.",
               context->call ? " in " : "",
               context->call ? call_phrase(context, context->call) : "", g_hash_table_size(threads),
               keep(context, string_list_in_prose(&names)), api_title(context)),
        .is_at_fault = is_recent,
    };
}

/* ---- Together */

static const struct {
    const char *rule;
    const char *change;
    use_remover *remove;
} legal_uses[] = {
    {"printf-call", "without printf", remove_printf},
    {"release-in-callback", "without the release in the callback", remove_release},
    {"concurrent-calls", "with all calls on one thread", remove_threads},
};

static void cite_use(struct diagnosis_context *context, const struct use *use)
{
    if (use->line)
        cite_line(context, use->line);
    if (use->call) {
        cite_call(context, "Made by",
                  model_object(context->model, use->call->arguments[0].object)->maker);
        cite_call(context, "The callback was registered by",
                  model_object(context->model, use->call->callback)->maker);
    }
    add_evidence(context, "The fault: %s.", fault_phrase(context));
}

bool try_legal_uses(struct diagnosis_context *context)
{
    for (size_t i = 0; i < G_N_ELEMENTS(legal_uses); i++) {
        AUTO(trace) changed = trace_copy(context->trace);
        struct use use = legal_uses[i].remove(context, changed);
        enum trial trial =
            use.cause ? try_change(context, changed, legal_uses[i].change) : TRIAL_UNCHANGED;
        if (trial == TRIAL_UNCHANGED || (trial == TRIAL_UNDECIDED && !use.is_at_fault))
            continue;

        cite_use(context, &use);
        if (trial == TRIAL_CURED)
            add_evidence(context, "%s, the fault goes away.",
                         capitalized(context, legal_uses[i].change));

        context->rule = legal_uses[i].rule;
        if (conclude(context, SUSPECTS_DRIVER, "%s", use.cause))
            return true;
    }
    return false;
}
