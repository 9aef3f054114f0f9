/* An assertion in a kernel fails. `ptx` shows with which values; else the driver's line must do. */
#include "api/cuda/rules/explanation.h"
#include "api/cuda/rules/given_memory.h"
#include "api/cuda/rules/own_rules.h"
#include "api/cuda/rules/stopped_thread.h"
#include "diagnosis/access/access_phrases.h"
#include "diagnosis/access/checked_access.h"
#include "diagnosis/runs/checks.h"

struct message {
    const char *condition; /* NULL where the text is no assertion's */
    const char *file;
    int line;
    uint64_t work_item[MAX_DIMENSIONS];
};

static struct message read_message(struct diagnosis_context *context, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(
        "^(.*?):(\\d+): .*block: \\[(\\d+),(\\d+),(\\d+)\\], thread: \\[(\\d+),(\\d+),(\\d+)\\] "
        "Assertion `(.*)` failed",
        G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!text || !g_regex_match(regex, text, 0, &match))
        return (struct message){0};

    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    struct message message = {phrase(context, "%s", groups[9]), phrase(context, "%s", groups[1]),
                              .line = (int)MIN(g_ascii_strtoull(groups[2], NULL, 10), INT_MAX)};
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        message.work_item[i] =
            g_ascii_strtoull(groups[3 + i], NULL, 10) * context->launch.local[i] +
            g_ascii_strtoull(groups[3 + MAX_DIMENSIONS + i], NULL, 10);
    return message;
}

static const char *assertion_phrase(struct diagnosis_context *context,
                                    const struct message *message)
{
    return message->condition ? phrase(context, "the assertion `%s`", message->condition)
                              : "an assertion";
}

/* ---- On ptx */

static bool conclude_from_run(struct diagnosis_context *context,
                              const struct checker_finding *finding, struct bad_access *access)
{
    struct message message = read_message(context, context_checks(context)->result->output);
    const char *comparisons = explain(context, access).comparisons;

    /* With no line tables, the assertion still knows its own line. */
    if (!access->line && message.file)
        access->line = context_take_line(
            context, &(struct frame){.file = (char *)message.file, .line = message.line});

    const char *opening = actor_opening(context, access);
    const char *input = stopping_input_phrase(context, finding);
    return conclude(context, certainty_of_run(context), "%s fails %s%s%s%s%s.", opening,
                    assertion_phrase(context, &message), comparisons ? ", where it " : "",
                    comparisons ?: "", input ? "; it holds with another value for " : "",
                    input ?: "");
}

/* ---- From the message */

static bool conclude_from_message(struct diagnosis_context *context)
{
    struct message message = read_message(context, context->fault->message);
    struct bad_access access = {context->call, .has_work_item = message.condition != NULL};
    memcpy(access.work_item, message.work_item, sizeof access.work_item);
    if (message.file)
        access.line = context_take_line(
            context, &(struct frame){.file = (char *)message.file, .line = message.line});

    const char *opening = actor_opening(context, &access);
    const char *launch = call_phrase(context, context->call);
    cite_given_memory(context);
    return conclude(
        context, SHOWS_VIOLATION,
        "%s fails %s, in the launch by %s; the value that fails it is not known, as %s.", opening,
        assertion_phrase(context, &message), launch, obstacle_phrase(context));
}

bool rule_assertion(struct diagnosis_context *context)
{
    if (context->fault->kind != FAULT_DEVICE || context->fault->status != CODE_CUDA_ERROR_ASSERT)
        return false;

    const struct checker_finding *finding = find_ending(context);
    struct bad_access access;
    if (finding && finding->kind == FINDING_ASSERTION && take_finding(context, finding, &access))
        return conclude_from_run(context, finding, &access);
    return is_about_launch(context) && conclude_from_message(context);
}
