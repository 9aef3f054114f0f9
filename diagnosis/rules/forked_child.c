/* A forked child goes on with the driver that its parent started, whose threads it lacks. */
#include "core/report/frames.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/trials.h"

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
static bool waits_for_absent_threads(const struct diagnosis_context *context)
{
    const struct report *report = context->report;
    for (size_t i = 1; i < report->threads.count; i++) {
        if (is_drivers_own(&report->threads.items[i]))
            return false;
    }

    return context->fault->kind == FAULT_HANG && report->threads.count > 0 &&
           !model_has_unset_events(context->model, UINT64_MAX);
}

/* The parent's contents are missing, so it counts for no more than that the calls get through. */
static enum trial try_without_fork(struct diagnosis_context *context)
{
    if (!context->row)
        return TRIAL_UNDECIDED;

    AUTO(trace) changed = trace_copy(context->trace);
    trace_drop_changes(changed, CHANGE_FORK);
    struct replay_options options = replay_options_for(context->report);
    const struct replay_result *result =
        replay_step(context, "replaying without the fork", changed, context->device, &options);

    if (result && result->ending == ENDING_FINISHED)
        return TRIAL_CURED;
    bool stays = result && result->ending == ENDING_FAULT &&
                 fault_same(context->fault, &result->fault, AGREE_ACROSS_DEVICES);
    return stays ? TRIAL_UNCHANGED : TRIAL_UNDECIDED;
}

static const char *fork_phrase(struct diagnosis_context *context, const struct host_change *fork)
{
    const char *site =
        keep(context, site_text(trace_site(context->trace, &(struct call){.site = fork->site})));
    return site ? phrase(context, "fork (%s)", site) : "fork";
}

static const char *used_phrase(struct diagnosis_context *context, const struct host_change *fork)
{
    const struct call *call = context->call;
    uint32_t queue = call ? call_value(call, MEANS_QUEUE)->object : 0;
    const struct call *maker = model_object(context->model, queue)->maker;
    if (maker && maker->began < fork->from)
        return "its parent's queue";
    return "the driver that its parent started";
}

bool rule_forked_child(struct diagnosis_context *context)
{
    const struct host_change *fork = trace_fork(context->trace);
    if (!fork)
        return false;

    enum trial trial = try_without_fork(context);
    bool lacks_threads = waits_for_absent_threads(context);
    if (trial == TRIAL_UNCHANGED || (trial == TRIAL_UNDECIDED && !lacks_threads))
        return false;

    cite_call(context, "The call:", context->call);
    if (lacks_threads)
        add_evidence(context, "The child has no thread of the driver.");
    if (trial == TRIAL_CURED)
        add_evidence(context, "Without the fork, the same calls run to their end.");

    const char *call = context->call ? call_phrase(context, context->call) : context->fault->call;
    const char *ending = context->fault->kind == FAULT_HANG ? "never returns" : "fails";
    return conclude(context, SHOWS_VIOLATION,
                    "A child made by %s uses %s, and the driver's threads do not survive a fork, "
                    "so %s %s; fork before the first %s call, or exec in the child.",
                    fork_phrase(context, fork), used_phrase(context, fork), call ?: "its work",
                    ending, api_title(context));
}
