/* The call at fault breaks a condition of the specification, or was refused for another reason. */
#include "core/trace/call_text.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/trials.h"

/* An error that went unheeded often leaves the null handle or unset argument that fails later. */
static void cite_earlier_failure(struct diagnosis_context *context)
{
    for (size_t i = trace_call_index(context->trace, context->call->began); i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        if (call->status == 0 || call_has(call, EFFECT_QUERY))
            continue;

        const char *broken = context_rules(context)->broken_condition(context, call);
        add_evidence(context, "Before it, %s returned %s%s%s.", call_phrase(context, call),
                     keep(context, status_text(call->status)), broken ? ": " : "", broken ?: "");
        return;
    }
}

bool rule_invalid_call(struct diagnosis_context *context)
{
    const struct call *call = context->call;
    const char *broken = call ? context_rules(context)->broken_condition(context, call) : NULL;
    if (!broken)
        return false;

    cite_call(context, "The call:", call);
    cite_earlier_failure(context);
    if (call->status != 0)
        return conclude(
            context, SHOWS_VIOLATION, "The application gave up after %s returned %s: %s.",
            call_phrase(context, call), keep(context, status_text(call->status)), broken);

    add_evidence(context, "The driver did not return an error for it: %s.", fault_phrase(context));
    return conclude(context, SHOWS_VIOLATION, "%s is invalid: %s.", call_phrase(context, call),
                    broken);
}

/* A compiler names its own temporary file, and counts the lines of inlined headers. */
static const char *with_users_place(struct diagnosis_context *context, const char *message)
{
    g_autoptr(GRegex) pattern = g_regex_new("[^ :]*:(\\d{1,9}):\\d+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    SCOPED(source) source =
        program_source(context->trace, call_value(context->call, MEANS_PROGRAM)->object);
    if (!source.text || !g_regex_match(pattern, message, 0, &match))
        return phrase(context, "%s", message);

    g_autofree char *line = g_match_info_fetch(match, 1);
    g_autofree char *place = source_place(&source, (int)g_ascii_strtoll(line, NULL, 10));
    return keep(context, g_regex_replace_literal(pattern, message, -1, 0, place, 0, NULL));
}

/* The first error that the build's log has in a replay, or NULL. */
static const char *find_build_error(struct diagnosis_context *context)
{
    struct replay_options options = replay_options_for(context->report);
    SCOPED(replay_result) result = {0};
    if (!try_replay(context, context->trace, context->device, &options, &result) ||
        !result.build_log)
        return NULL;

    g_auto(GStrv) lines = g_strsplit(result.build_log, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (strstr(*line, "error"))
            return with_users_place(context, g_strstrip(*line));
    }
    return NULL;
}

bool rule_rejected_call(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    const struct call *call = context->call;

    if (!fault_is_failed_call(fault))
        return false;

    const char *name = call ? call_phrase(context, call) : fault->call ?: "A call";
    const char *status = keep(context, status_text(fault->status));
    const char *error = call && call_has(call, EFFECT_BUILD) ? find_build_error(context) : NULL;
    if (call) {
        cite_call(context, "The call:", call);
        cite_earlier_failure(context);
    }

    if (error)
        return conclude(context, BLAMES_NOBODY,
                        "%s returned %s, and the application then gave up; the build log says: %s",
                        name, status, error);
    return conclude(context, BLAMES_NOBODY, "%s returned %s, and the application then gave up.",
                    name, status);
}
