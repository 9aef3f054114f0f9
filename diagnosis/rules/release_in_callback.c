/* An object's last reference was dropped inside a callback, and the driver went on using it. */
#include "diagnosis/rules.h"
#include "diagnosis/runs/trials.h"

static const struct call *find_release(const struct diagnosis_context *context)
{
    const struct trace *trace = context->trace;
    for (size_t i = trace->calls.count; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call->callback && call_has(call, EFFECT_RELEASE))
            return trace_last_release(trace, call->arguments[0].object, UINT64_MAX) == call ? call
                                                                                            : NULL;
    }
    return NULL;
}

/* Whether the call at fault is the release, or the call that ran the callback. */
static bool is_within_fault(const struct diagnosis_context *context, const struct call *release)
{
    const struct call *call = context->call;
    return call && !call->ended && call->thread == release->thread && call->began <= release->began;
}

bool rule_release_in_callback(struct diagnosis_context *context)
{
    enum fault_place place = context->fault->place;
    if (place != PLACE_CALL && place != PLACE_DRIVER && place != PLACE_HEAP)
        return false;

    const struct call *release = find_release(context);
    if (!release)
        return false;

    uint32_t object = release->arguments[0].object;
    AUTO(trace) kept = trace_without_releases(context->trace, object);
    enum trial trial = try_change(context, kept, "without the release in the callback");
    if (trial == TRIAL_UNCHANGED ||
        (trial == TRIAL_UNDECIDED && !is_within_fault(context, release)))
        return false;

    cite_call(context, "Made by", maker_of(context, object));
    cite_call(context, "The callback was registered by", maker_of(context, release->callback));
    add_evidence(context, "The fault: %s.", fault_phrase(context));
    if (trial == TRIAL_CURED)
        add_evidence(context, "Without that release, the fault goes away.");

    return conclude(context, VERDICT_SUSPECT_DRIVER,
                    "%s drops the last reference to %s inside a callback, which OpenCL allows, and "
                    "the driver goes on using the freed %s.",
                    call_phrase(context, release), object_phrase(context, object),
                    kind_phrase(context, object));
}
