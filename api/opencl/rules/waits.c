/* Waits that OpenCL's own rules keep from ending: behind a user event, or inside a callback. */
#include "api/opencl/rules/own_rules.h"

enum {
    LONGEST_CHAIN = 6 /* of waits that the evidence spells out */
};

static const struct call *waiter_of(const struct diagnosis_context *context,
                                    const struct call **waiters, const struct call *call)
{
    const struct call *waiter = waiters[trace_call_index(context->trace, call->began)];
    return waiter == call ? NULL : waiter;
}

/* The maker of the last user event that was never set, of those that are waited for. */
static const struct call *find_unset_event(const struct diagnosis_context *context,
                                           const struct call **waiters)
{
    for (size_t i = context->trace->calls.count; i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        if (waiters[i] && model_is_unset_event(context->model, call->result.object, UINT64_MAX))
            return call;
    }
    return NULL;
}

static void cite_chain(struct diagnosis_context *context, const struct call **waiters,
                       const struct call *maker)
{
    const char *awaited = object_phrase(context, maker->result.object);
    const struct call *waiter = waiter_of(context, waiters, maker);
    for (int step = 0; waiter && step < LONGEST_CHAIN; step++) {
        const char *own = command_phrase(context, waiter);
        add_evidence(context, "%s waits for %s.", capitalized(context, own), awaited);
        awaited = own;
        waiter = waiter_of(context, waiters, waiter);
    }
}

/* The event may be meant to be set by a callback that the driver owes, or by a thread it holds. */
static bool may_be_driver_that_stalls(const struct diagnosis_context *context,
                                      const struct call *blocked)
{
    FOR_EACH (call, context->trace->calls) {
        if ((*call)->id == CALL_clSetEventCallback || (!(*call)->ended && *call != blocked))
            return true;
    }
    return false;
}

bool rule_unset_user_event(struct diagnosis_context *context)
{
    const struct call *blocked = context->fault->kind == FAULT_HANG ? find_blocked(context) : NULL;
    if (!blocked)
        return false;

    g_autofree bool *from = g_new0(bool, context->trace->calls.count);
    from[trace_call_index(context->trace, blocked->began)] = true;
    g_autofree const struct call **waiters = model_waiters(context->model, from);
    const struct call *maker = find_unset_event(context, waiters);
    if (!maker)
        return false;

    cite_call(context, "Made by", maker);
    cite_chain(context, waiters, maker);

    const struct call *held = waiter_of(context, waiters, maker);
    const char *between = held && held != blocked ? phrase(context, "%s, which waits for ",
                                                           command_phrase(context, held))
                                                  : "";
    return conclude(context,
                    may_be_driver_that_stalls(context, blocked) ? BLAMES_NOBODY : SHOWS_VIOLATION,
                    "The program hangs: %s waits for %sthe user %s of %s, which was never set with "
                    "clSetUserEventStatus.",
                    blocked_phrase(context, blocked), between,
                    object_phrase(context, maker->result.object), call_phrase(context, maker));
}

/* Other callbacks, such as that of a build, may block. */
static bool forbids_blocking(const struct call *registration)
{
    return registration && (registration->id == CALL_clSetEventCallback ||
                            registration->id == CALL_clSetMemObjectDestructorCallback);
}

bool rule_wait_in_callback(struct diagnosis_context *context)
{
    FOR_EACH (item, context->trace->calls) {
        const struct call *call = *item;
        const struct call *registration = model_object(context->model, call->callback)->maker;
        if (call->ended || !forbids_blocking(registration) || !call_blocks(call) ||
            call_has(call, EFFECT_HOST))
            continue;

        cite_call(context, "The callback was registered by", registration);
        return conclude(context, SHOWS_VIOLATION,
                        "%s waits inside a callback, on a thread that the driver needs, and never "
                        "returns (%s); OpenCL leaves blocking calls in a callback undefined.",
                        capitalized(context, blocked_phrase(context, call)),
                        fault_name(context->fault));
    }
    return false;
}
