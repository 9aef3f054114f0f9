/* Fewer build options, flags of queues, and variables of the environment. */
#include "core/edit/calls.h"
#include "core/trace/options.h"
#include "minimizer/passes/pass.h"

static struct trace *without_options(const struct halving *halving, size_t begin, size_t end)
{
    const struct subject *subject = halving->subject;
    const struct string_list *options = halving->things;
    if (!IS_NEW(subject, subject->call->began, hash_text(options->items[begin]), end - begin))
        return NULL;

    SCOPED(string_list) left = {0};
    for (size_t i = 0; i < options->count; i++) {
        if (i < begin || i >= end)
            string_list_add(&left, "%s", options->items[i]);
    }

    struct call *build = NULL;
    struct trace *candidate = copy_for_call(subject, &build);
    call_set_options(build, &left);
    return candidate;
}

struct trace *drop_build_options(const struct subject *subject)
{
    if (!call_has(subject->call, EFFECT_BUILD))
        return NULL;

    SCOPED(string_list) options = options_of_call(subject->call);
    return propose_halves(&(struct halving){subject, &options, without_options, NULL},
                          options.count);
}

struct trace *drop_queue_flags(const struct subject *subject)
{
    if (call_count_queue_settings(subject->call) == 0 || !IS_NEW(subject, subject->call->began))
        return NULL;

    struct call *maker = NULL;
    struct trace *candidate = copy_for_call(subject, &maker);
    call_drop_queue_settings(maker);
    return candidate;
}

static struct trace *without_variables(const struct halving *halving, size_t begin, size_t end)
{
    const struct trace *trace = halving->subject->trace;
    if (!IS_NEW(halving->subject, hash_text(trace->environment.items[begin].name), end - begin))
        return NULL;

    struct trace *candidate = trace_copy(trace);
    for (size_t i = end; i-- > begin;) {
        pair_clear(&candidate->environment.items[i]);
        list_remove(&candidate->environment, i);
    }
    return candidate;
}

struct trace *drop_environment(const struct subject *subject)
{
    struct halving halving = {subject, NULL, without_variables, NULL};
    return propose_halves(&halving, subject->trace->environment.count);
}
