/* An object's last reference was dropped inside a callback, and the driver went on using it. */
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/trials.h"

static const struct call *find_release(const struct inquiry *inquiry)
{
    const struct trace *trace = inquiry->trace;
    for (size_t i = trace->calls.count; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call->callback && call_is(call, TRAIT_RELEASE))
            return trace_last_release(trace, call->arguments[0].object, UINT64_MAX) == call ? call
                                                                                            : NULL;
    }
    return NULL;
}

/* Whether the call at fault is the release, or the call that ran the callback. */
static bool is_within_fault(const struct inquiry *inquiry, const struct call *release)
{
    const struct call *call = inquiry->call;
    return call && !call->ended && call->thread == release->thread && call->began <= release->began;
}

bool rule_release_in_callback(struct inquiry *inquiry)
{
    enum fault_place place = inquiry->fault->place;
    if (place != PLACE_CALL && place != PLACE_DRIVER && place != PLACE_HEAP)
        return false;

    const struct call *release = find_release(inquiry);
    if (!release)
        return false;

    uint32_t object = release->arguments[0].object;
    AUTO(trace) kept = trace_without_releases(inquiry->trace, object);
    enum trial trial = try_change(inquiry, kept, "without the release in the callback");
    if (trial == TRIAL_UNCHANGED ||
        (trial == TRIAL_UNDECIDED && !is_within_fault(inquiry, release)))
        return false;

    cite_call(inquiry, "Made by", maker_of(inquiry, object));
    cite_call(inquiry, "The callback was registered by", maker_of(inquiry, release->callback));
    add_evidence(inquiry, "The fault: %s.", fault_phrase(inquiry));
    if (trial == TRIAL_CURED)
        add_evidence(inquiry, "Without that release, the fault goes away.");

    return conclude(inquiry, VERDICT_SUSPECT_DRIVER,
                    "%s drops the last reference to %s inside a callback, which OpenCL allows, and "
                    "the driver goes on using the freed %s.",
                    call_phrase(inquiry, release), object_phrase(inquiry, object),
                    kind_phrase(inquiry, object));
}
