#include "api/cuda/rules/explanation.h"

#include <inttypes.h>

#include "api/cuda/table/check_settings.h"
#include "diagnosis/runs/checks.h"

const struct checker_finding *find_ending(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    if (fault->kind != FAULT_DEVICE)
        return NULL;

    bool is_kernel_known = fault->kernel && !fault->earliest_call_number;
    FOR_EACH (finding, *context_checker_findings(context)) {
        if (finding->ends_launch && finding_launch(context, finding) &&
            (!is_kernel_known || g_strcmp0(finding->kernel, fault->kernel) == 0))
            return finding;
    }
    return NULL;
}

/* The groups of the first match, or NULL. */
static GStrv groups_of(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static const struct launch_argument *argument_at(const struct diagnosis_context *context,
                                                 uint64_t index, uint64_t offset)
{
    const struct launch *launch = &context->launch;
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const struct argument_field *field = launch_field(context, launch, i);
        if (field && field->index == index && field->offset == offset)
            return &launch->arguments.items[i];
    }
    return NULL;
}

static void read_pointer(const struct diagnosis_context *context, const char *details,
                         struct explanation *explanation)
{
    g_auto(GStrv) groups =
        groups_of("The pointer (\\w+) was read from (?:byte (\\d+) of parameter )?(\\w+)", details);
    if (!groups)
        return;

    uint64_t place = g_ascii_strtoull(groups[3], NULL, 0);
    explanation->has_pointer = true;
    explanation->pointer = g_ascii_strtoull(groups[1], NULL, 0);
    if (*groups[2])
        explanation->argument = argument_at(context, place, g_ascii_strtoull(groups[2], NULL, 10));
    else
        explanation->pointer_address = place;
}

static void read_overflow(const char *details, struct explanation *explanation)
{
    g_auto(GStrv) groups = groups_of(
        "At line (\\d+), (\\S+) has overflowed 32 bits; with 64 the offset is (\\S+)", details);
    if (!groups)
        return;

    explanation->has_overflow = true;
    explanation->overflow_line = (int)g_ascii_strtoll(groups[1], NULL, 10);
    explanation->overflown = g_ascii_strtoll(groups[2], NULL, 10);
    explanation->exact_offset = g_ascii_strtoll(groups[3], NULL, 10);
}

const char *comparisons_in(struct diagnosis_context *context, const char *details)
{
    static const char start[] = " It ";
    SCOPED(string_list) pairs = {0};
    for (const char *at = details; (at = strstr(at, start));) {
        at += strlen(start);
        string_list_add(&pairs, "%.*s", (int)strcspn(at, "\n"), at);
    }
    return pairs.count ? keep(context, string_list_in_prose(&pairs)) : NULL;
}

static const char *details_of(struct diagnosis_context *context, const struct bad_access *access)
{
    const uint64_t *id = access->work_item;
    g_autofree char *symbol =
        value_text(model_made_with(context->model, context->launch.kernel, MEANS_NAME));
    const char *const settings[] = {phrase(context,
                                           PTX_FOLLOWS "=%" PRIu64 " %" PRIu64 " %" PRIu64 " %s",
                                           id[0], id[1], id[2], symbol ?: ""),
                                    NULL};

    const struct replay_result *result = check_again(context, "following the thread", settings);
    const char *details = NULL;
    for (size_t i = 0; result && i < result->checker_findings.count; i++) {
        const struct checker_finding *finding = &result->checker_findings.items[i];
        if (finding->line == access->line && finding->offset == access->offset &&
            memcmp(finding->work_item, id, sizeof finding->work_item) == 0)
            details = finding->details ?: details;
    }
    return details ?: "";
}

struct explanation explain(struct diagnosis_context *context, const struct bad_access *access)
{
    const char *details = details_of(context, access);
    struct explanation explanation = {.comparisons = comparisons_in(context, details)};
    read_pointer(context, details, &explanation);
    read_overflow(details, &explanation);
    return explanation;
}

const struct launch_argument *explained_target(struct diagnosis_context *context,
                                               const struct bad_access *access)
{
    const struct launch_argument *argument = explain(context, access).argument;
    return argument && bound_object(context, argument) == access->object ? argument : NULL;
}
