/*
 * Two mistakes that the checker reports, for where there is none. Each is shown by running the
 * kernel on the real device with a small change to its source.
 */
#include "api/opencl/rules/own_rules.h"
#include "core/base/definitions.h"
#include "core/edit/changes.h"
#include "core/edit/ranges.h"
#include "diagnosis/context/printing.h"
#include "diagnosis/rules/kernel_misuse.h"
#include "diagnosis/runs/checks.h"
#include "diagnosis/runs/guards.h"
#include "diagnosis/runs/sample.h"
#include "diagnosis/runs/trials.h"

#define BARRIER_MARK "crashtool-barrier "
#define LOOSE_PREFIX "crashtool_loose_"

enum {
    /* Of more, a part may have been left out, and a missing line would prove nothing. */
    MOST_OUTPUT = 512 << 10
};

static bool can_rewrite(struct diagnosis_context *context)
{
    return context->row && is_kernel_fault(context) && context->source.text &&
           !context_file(context) && !context_checks(context)->is_complete;
}

/* ---- A pointer to vectors that is not aligned for them */

static bool is_vector_type(const char *word)
{
    return g_regex_match_simple("^(u?(char|short|int|long)|float|double)(2|3|4|8|16)$", word,
                                G_REGEX_RAW, 0);
}

/* Within functions, pointers to vectors become pointers to types that need no alignment. */
static char *loosen_pointers(const char *source, struct string_list *types)
{
    SCOPED(token_list) tokens = tokenize(source);
    GString *text = g_string_new(NULL);
    const char *rest = source;
    int depth = 0;
    FOR_EACH (token, tokens) {
        depth += token_is(token, "{") - token_is(token, "}");
        g_autofree char *word = g_strndup(token->text, token->length);
        bool is_pointee = token_list_has(&tokens, token - tokens.items + 1, "*");
        if ((depth == 0 && !token->in_directive) || !is_pointee || !is_vector_type(word))
            continue;

        g_string_append_len(text, rest, token->text - rest);
        g_string_append(text, LOOSE_PREFIX);
        rest = token->text;
        if (!string_list_has(types, word))
            string_list_add(types, "%s", word);
    }
    return g_string_free(g_string_append(text, rest), FALSE);
}

/* NULL where the source has no such pointer. */
static struct trace *trace_with_loose_pointers(const struct diagnosis_context *context)
{
    SCOPED(string_list) types = {0};
    g_autofree char *text = loosen_pointers(context->source.text, &types);
    if (types.count == 0)
        return NULL;

    g_autoptr(GString) prelude = g_string_new(NULL);
    FOR_EACH (type, types)
        g_string_append_printf(
            prelude, "typedef %s __attribute__((aligned(1))) " LOOSE_PREFIX "%s;\n", *type, *type);

    struct trace *trace = trace_copy(context->trace);
    program_set_source(trace, context->launch.program, text);
    trace_add_prelude(trace, context->launch.program, prelude->str);
    return trace;
}

/* Both runs are unoptimized, so that no access is one that the compiler has widened. */
bool rule_unaligned_cast(struct diagnosis_context *context)
{
    if (!can_rewrite(context) || context->fault->access != ACCESS_PROTECTION)
        return false;

    struct replay_options options = plain_options(context);
    options.unoptimized = true;
    AUTO(trace) loose = trace_with_loose_pointers(context);
    if (!loose ||
        replay_changed(context, NULL, &options, "without optimization") != OUTCOME_REPRODUCED ||
        replay_changed(context, loose, &options, "with vectors that need no alignment") !=
            OUTCOME_PASSED)
        return false;

    add_evidence(context, "The fault goes away where the kernel's pointers to vectors are declared "
                          "to need no alignment.");
    return conclude_unaligned_access(context, find_faulting_line(context));
}

/* ---- A barrier that only some work-items reach */

/* The index of the bracket that ends a barrier's call at `index`; else 0. */
static size_t barrier_end(const struct token_list *tokens, size_t index)
{
    const struct token *token = &tokens->items[index];
    if (token->in_directive || !token_list_has(tokens, index + 1, "(") ||
        (!token_is(token, "barrier") && !token_is(token, "work_group_barrier")))
        return 0;

    size_t end = token_list_match(tokens, index + 1);
    return token_list_has(tokens, end + 1, ";") ? end : 0;
}

/*
 * A work-item tells of the first barrier that it reaches in the kernel's own body, and ends there.
 * Up to that point it does just what it did, with no need for the others. NULL for no such barrier.
 */
static char *stop_at_barriers(const char *source, const char *kernel)
{
    SCOPED(token_list) tokens = tokenize(source);
    struct definition_tokens definition;
    if (!definition_find(&tokens, kernel, &definition))
        return NULL;

    g_autoptr(GString) text = g_string_new(NULL);
    const char *rest = source;
    size_t body_end = token_list_match(&tokens, definition.body);
    for (size_t i = definition.body; i < body_end; i++) {
        size_t end = barrier_end(&tokens, i);
        if (!end)
            continue;

        g_string_append_len(text, rest, tokens.items[i].text - rest);
        g_string_append_printf(text,
                               "do { printf(\"\\n" BARRIER_MARK "%d %%lu %%lu %%lu\\n\","
                               " (ulong)get_global_id(0), (ulong)get_global_id(1),"
                               " (ulong)get_global_id(2)); return; } while (0)",
                               tokens.items[i].line);
        rest = tokens.items[end].text + 1;
        i = end;
    }
    return rest == source ? NULL : g_strconcat(text->str, rest, NULL);
}

struct arrivals {
    int line;       /* of the barrier that was told of first */
    uint64_t count; /* at that one */
    uint64_t group_size;
};

static bool is_in_group(const struct range *group, int dimensions, char *ids)
{
    for (int i = 0; i < dimensions; i++) {
        if (g_ascii_strtoull(ids, &ids, 10) - group->offset[i] >= group->global[i])
            return false;
    }
    return true;
}

static struct observation observe_arrivals(const struct sample *sample,
                                           const struct replay_result *result,
                                           const uint64_t *work_item)
{
    if (result->ending != ENDING_FINISHED || !result->output ||
        strlen(result->output) > MOST_OUTPUT)
        return (struct observation){0};

    const struct launch *launch = &sample->context->launch;
    struct range group = launch_group_around(launch, work_item);
    struct arrivals *arrivals = (struct arrivals *)sample->sought;
    *arrivals = (struct arrivals){.group_size = 1};
    for (int i = 0; i < launch->dimensions; i++)
        arrivals->group_size *= group.global[i];

    for (char *at = result->output; (at = strstr(at, BARRIER_MARK));) {
        int line = (int)g_ascii_strtoll(at + strlen(BARRIER_MARK), &at, 10);
        if (!is_in_group(&group, launch->dimensions, at))
            return (struct observation){0};

        arrivals->line = arrivals->line ?: line;
        arrivals->count += line == arrivals->line;
    }
    return (struct observation){true, arrivals->count > 0 && arrivals->count < arrivals->group_size,
                                arrivals->line};
}

/* The first group, and the last, where a test against the data's end sends work-items away. */
static bool find_divergence(struct diagnosis_context *context, const struct trace *trace,
                            struct arrivals *arrivals)
{
    const struct launch *launch = &context->launch;
    struct sample first = {context, trace, context->device, observe_arrivals, .sought = arrivals};
    struct sample last = first;
    for (int i = 0; i < launch->dimensions; i++) {
        first.work_item[i] = launch->offset[i];
        last.work_item[i] = launch->offset[i] + launch->global[i] - 1;
    }

    announce(context, "counting the work-items at the first barrier of %s", launch->name);
    return sample_start(&first) || sample_start(&last);
}

bool rule_barrier_for_some(struct diagnosis_context *context)
{
    const struct launch *launch = &context->launch;
    if (!can_rewrite(context) || !launch->local[0] || !launch_can_split(launch))
        return false;

    g_autofree char *text = stop_at_barriers(context->source.text, launch->name);
    if (!text)
        return false;

    struct arrivals arrivals = {0};
    AUTO(trace) stopping = trace_copy(context->trace);
    program_set_printing_source(stopping, launch->program, text);
    if (!find_divergence(context, stopping, &arrivals))
        return false;

    add_evidence(context,
                 "On %s, with each work-item stopped at its first barrier, %" PRIu64
                 " of a group's %" PRIu64 " came to this one.",
                 context->device->name, arrivals.count, arrivals.group_size);
    return conclude_divergence(context, arrivals.line);
}
