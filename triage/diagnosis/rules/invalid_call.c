/* The call at fault breaks a condition of the specification, or was refused for another reason. */
#include "core/call_text.h"
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/trials.h"
#include "triage/diagnosis/specification/specification.h"

/* An error that went unheeded often leaves the null handle or unset argument that fails later. */
static void cite_earlier_failure(struct inquiry *inquiry)
{
    for (size_t i = trace_call_index(inquiry->trace, inquiry->call->began); i-- > 0;) {
        const struct call *call = inquiry->trace->calls.items[i];
        if (call->status == 0 || call_is(call, TRAIT_QUERY))
            continue;

        const char *broken = broken_condition(inquiry, call);
        add_evidence(inquiry, "Before it, %s returned %s%s%s.", call_phrase(inquiry, call),
                     keep(inquiry, status_text(call->status)), broken ? ": " : "", broken ?: "");
        return;
    }
}

bool rule_invalid_call(struct inquiry *inquiry)
{
    const struct call *call = inquiry->call;
    const char *broken = call ? broken_condition(inquiry, call) : NULL;
    if (!broken)
        return false;

    cite_call(inquiry, "The call:", call);
    cite_earlier_failure(inquiry);
    if (call->status != 0)
        return conclude(
            inquiry, VERDICT_VIOLATION, "The application gave up after %s returned %s: %s.",
            call_phrase(inquiry, call), keep(inquiry, status_text(call->status)), broken);

    add_evidence(inquiry, "The driver did not return an error for it: %s.", fault_phrase(inquiry));
    return conclude(inquiry, VERDICT_VIOLATION, "%s is invalid: %s.", call_phrase(inquiry, call),
                    broken);
}

/* The first error that the build's log has in a replay, or NULL. */
static const char *find_build_error(struct inquiry *inquiry)
{
    struct play_options options = play_options_for(inquiry->report);
    SCOPED(play_result) result = {0};
    if (!try_play(inquiry, inquiry->trace, inquiry->device, &options, &result) || !result.build_log)
        return NULL;

    g_auto(GStrv) lines = g_strsplit(result.build_log, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (strstr(*line, "error"))
            return phrase(inquiry, "%s", g_strstrip(*line));
    }
    return NULL;
}

bool rule_rejected_call(struct inquiry *inquiry)
{
    const struct fault *fault = inquiry->fault;
    const struct call *call = inquiry->call;

    if (fault->place != PLACE_REJECTED_CALL)
        return false;

    const char *name = call ? call_phrase(inquiry, call) : fault->call ?: "An OpenCL call";
    const char *status = keep(inquiry, status_text(fault->status));
    const char *error = call && call_is(call, TRAIT_BUILD) ? find_build_error(inquiry) : NULL;
    if (call) {
        cite_call(inquiry, "The call:", call);
        cite_earlier_failure(inquiry);
    }

    if (error)
        return conclude(inquiry, VERDICT_OPEN,
                        "%s returned %s, and the application then gave up; the build log says: %s",
                        name, status, error);
    return conclude(inquiry, VERDICT_OPEN, "%s returned %s, and the application then gave up.",
                    name, status);
}
