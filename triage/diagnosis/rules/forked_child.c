/* A forked child goes on with the driver that its parent started, whose threads it lacks. */
#include "core/frames.h"
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/trials.h"

static bool is_drivers_own(const struct stack *thread)
{
    bool has_driver = false;
    FOR_EACH (frame, thread->frames) {
        enum frame_owner owner = frame_owner(frame);
        if (owner == OWNER_APPLICATION || owner == OWNER_INTERPRETER)
            return false;
        has_driver |= owner == OWNER_DRIVER;
    }
    return has_driver;
}

/* A user event that is never set would hold up the parent too. */
static bool waits_for_absent_threads(const struct inquiry *inquiry)
{
    const struct report *report = inquiry->report;
    for (size_t i = 1; i < report->threads.count; i++) {
        if (is_drivers_own(&report->threads.items[i]))
            return false;
    }

    int64_t unset_events = 0;
    FOR_EACH (call, inquiry->trace->calls)
        unset_events +=
            ((*call)->id == CALL_clCreateUserEvent) - ((*call)->id == CALL_clSetUserEventStatus);
    return inquiry->fault->kind == FAULT_HANG && report->threads.count > 0 && unset_events <= 0;
}

/* The parent's contents are missing, so it counts for no more than that the calls get through. */
static enum trial try_without_fork(struct inquiry *inquiry)
{
    if (!inquiry->row)
        return TRIAL_UNDECIDED;

    AUTO(trace) changed = trace_copy(inquiry->trace);
    trace_drop_changes(changed, CHANGE_FORK);
    struct play_options options = play_options_for(inquiry->report);
    const struct play_result *result =
        play_once(inquiry, "replaying without the fork", changed, inquiry->device, &options);

    if (result && result->ending == ENDING_FINISHED)
        return TRIAL_CURED;
    bool stays =
        result && result->ending == ENDING_FAULT && fault_matches(inquiry->fault, &result->fault);
    return stays ? TRIAL_UNCHANGED : TRIAL_UNDECIDED;
}

static const char *fork_phrase(struct inquiry *inquiry, const struct host_change *fork)
{
    const char *site =
        keep(inquiry, site_text(trace_site(inquiry->trace, &(struct call){.site = fork->site})));
    return site ? phrase(inquiry, "fork (%s)", site) : "fork";
}

static const char *used_phrase(struct inquiry *inquiry, const struct host_change *fork)
{
    const struct call *call = inquiry->call;
    uint32_t queue = call ? call_argument(call, "queue")->object : 0;
    const struct call *maker = maker_of(inquiry, queue);
    if (maker && maker->began < fork->from)
        return "its parent's queue";
    return "the driver that its parent started";
}

bool rule_forked_child(struct inquiry *inquiry)
{
    const struct host_change *fork = trace_fork(inquiry->trace);
    if (!fork)
        return false;

    enum trial trial = try_without_fork(inquiry);
    bool lacks_threads = waits_for_absent_threads(inquiry);
    if (trial == TRIAL_UNCHANGED || (trial == TRIAL_UNDECIDED && !lacks_threads))
        return false;

    cite_call(inquiry, "The call:", inquiry->call);
    if (lacks_threads)
        add_evidence(inquiry, "The child has no thread of the driver.");
    if (trial == TRIAL_CURED)
        add_evidence(inquiry, "Without the fork, the same calls run to their end.");

    const char *call = inquiry->call ? call_phrase(inquiry, inquiry->call) : inquiry->fault->call;
    const char *ending = inquiry->fault->kind == FAULT_HANG ? "never returns" : "fails";
    return conclude(inquiry, VERDICT_VIOLATION,
                    "A child made by %s uses %s, and the driver's threads do not survive a fork, "
                    "so %s %s; fork before the first OpenCL call, or exec in the child.",
                    fork_phrase(inquiry, fork), used_phrase(inquiry, fork), call ?: "its work",
                    ending);
}
