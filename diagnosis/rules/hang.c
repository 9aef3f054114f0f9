/* Hangs: what waits on what. */
#include "api/opencl/table/calls.h"
#include "diagnosis/objects.h"
#include "diagnosis/rules.h"
#include "diagnosis/runs/checks.h"

enum {
    LONGEST_CHAIN = 6, /* of waits that the evidence spells out */
    RECENT_LAUNCHES = 8,
};

/* A call that waits, and the one that in turn waits for it. */
struct waiter {
    const struct call *call;
    const struct waiter *behind;
};

/* A call that waits for commands and has not returned, or NULL. */
static const struct call *find_blocked(const struct diagnosis_context *context)
{
    if (context->call && !context->call->ended && call_blocks(context->call))
        return context->call;

    for (size_t i = context->trace->calls.count; i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        if (!call->ended && call_blocks(call))
            return call;
    }
    return NULL;
}

static const char *blocked_phrase(struct diagnosis_context *context, const struct call *call)
{
    if (call->id == CALL_hostPoll)
        return "the application's polling loop";
    if (call_has(call, EFFECT_WAIT))
        return call_phrase(context, call);

    const char *what = strstr(call_api(call)->name, "Read") ? "read" : "call";
    return phrase(context, "the blocking %s %s", what, call_phrase(context, call));
}

/* ---- A user event that is never set */

struct waits {
    GHashTable *wanted; /* from each queue and event that is waited for to its first waiter */
    GPtrArray *waiters;
};

static void waits_clear(struct waits *waits)
{
    g_hash_table_unref(waits->wanted);
    g_ptr_array_unref(waits->waiters);
}

static const struct waiter *waiter_for(const struct waits *waits, uint32_t object)
{
    return g_hash_table_lookup(waits->wanted, GUINT_TO_POINTER(object));
}

static void want(struct waits *waits, uint32_t object, struct waiter *waiter)
{
    if (object && !waiter_for(waits, object))
        g_hash_table_insert(waits->wanted, GUINT_TO_POINTER(object), waiter);
}

static bool waits_for_whole_queue(const struct diagnosis_context *context, const struct call *call)
{
    bool is_marker = call->id == CALL_clEnqueueMarkerWithWaitList ||
                     call->id == CALL_clEnqueueBarrierWithWaitList;
    return !is_out_of_order(context, call_value(call, MEANS_QUEUE)->object) ||
           call->id == CALL_clFinish || call->id == CALL_clEnqueueMarker ||
           (is_marker && call_value(call, MEANS_WAIT_LIST)->list.count == 0);
}

static void add_waiter(const struct diagnosis_context *context, struct waits *waits,
                       const struct call *call, const struct waiter *behind)
{
    struct waiter *waiter = g_new(struct waiter, 1);
    *waiter = (struct waiter){call, behind};
    g_ptr_array_add(waits->waiters, waiter);

    FOR_EACH (event, call_value(call, MEANS_WAIT_LIST)->list)
        want(waits, event->object, waiter);
    if (call->id == CALL_hostPoll)
        want(waits, call->arguments[hostPoll_event].object, waiter);
    else if (waits_for_whole_queue(context, call))
        want(waits, call_value(call, MEANS_QUEUE)->object, waiter);
}

/* Backwards from the blocked call, to the clCreateUserEvent of one that it depends on. */
static const struct call *find_unset_event(const struct diagnosis_context *context,
                                           const struct call *blocked, struct waits *waits)
{
    g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);
    add_waiter(context, waits, blocked, NULL);

    for (size_t i = context->trace->calls.count; i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        uint32_t event = call_argument(call, "event")->object ?: call->result.object;

        if (call->id == CALL_clSetUserEventStatus && call->status == 0) {
            g_hash_table_add(set, GUINT_TO_POINTER(event));
        } else if (call->id == CALL_clCreateUserEvent) {
            if (waiter_for(waits, event) && !g_hash_table_contains(set, GUINT_TO_POINTER(event)))
                return call;
        } else if (call_has(call, EFFECT_ENQUEUE) && call->began < blocked->began &&
                   !call->status) {
            const struct waiter *behind =
                waiter_for(waits, event)
                    ?: waiter_for(waits, call_value(call, MEANS_QUEUE)->object);
            if (behind)
                add_waiter(context, waits, call, behind);
        }
    }
    return NULL;
}

static void cite_chain(struct diagnosis_context *context, const struct waiter *waiter,
                       uint32_t event)
{
    const char *awaited = object_phrase(context, event);
    for (int step = 0; waiter && step < LONGEST_CHAIN; step++, waiter = waiter->behind) {
        const char *own = command_phrase(context, waiter->call);
        add_evidence(context, "%s waits for %s.", capitalized(context, own), awaited);
        awaited = own;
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

    SCOPED(waits) waits = {g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func(g_free)};
    const struct call *maker = find_unset_event(context, blocked, &waits);
    if (!maker)
        return false;

    uint32_t event = maker->result.object;
    const struct waiter *held = waiter_for(&waits, event);
    cite_call(context, "Made by", maker);
    cite_chain(context, held, event);

    const char *between =
        held->behind ? phrase(context, "%s, which waits for ", command_phrase(context, held->call))
                     : "";
    return conclude(context,
                    may_be_driver_that_stalls(context, blocked) ? VERDICT_OPEN : VERDICT_VIOLATION,
                    "The program hangs: %s waits for %sthe user %s of %s, which was never set with "
                    "clSetUserEventStatus.",
                    blocked_phrase(context, blocked), between, object_phrase(context, event),
                    call_phrase(context, maker));
}

/* ---- Others */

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
        const struct call *registration = maker_of(context, call->callback);
        if (call->ended || !forbids_blocking(registration) || !call_blocks(call) ||
            call_has(call, EFFECT_HOST))
            continue;

        cite_call(context, "The callback was registered by", registration);
        return conclude(context, VERDICT_VIOLATION,
                        "%s waits inside a callback, on a thread that the driver needs, and never "
                        "returns (%s); OpenCL leaves blocking calls in a callback undefined.",
                        capitalized(context, blocked_phrase(context, call)),
                        fault_name(context->fault));
    }
    return false;
}

static const char *hang_advice(struct diagnosis_context *context)
{
    if (!context->row)
        return "";
    if (context_checks(context)->is_complete)
        return ", though it ends under the checker with no invalid access";
    return "; look for a loop that cannot end, or for work that needs more than the time allowed";
}

/* The kernels of the last launches that the host never saw complete, as "a or b"; or NULL. */
static const char *unfinished_kernels(struct diagnosis_context *context)
{
    SCOPED(string_list) names = {0};
    int launches = 0;

    for (size_t i = context->trace->calls.count; i-- > 0 && launches < RECENT_LAUNCHES;) {
        const struct call *call = context->trace->calls.items[i];
        const char *name = call_has(call, EFFECT_LAUNCH) ? kernel_name(context, call) : NULL;
        if (!name || call->status != 0)
            continue;
        if (is_seen_complete(context, call, UINT64_MAX))
            break;

        launches++;
        if (!string_list_has(&names, name))
            string_list_add(&names, "%s", name);
    }

    list_add(&names);
    return launches ? keep(context, g_strjoinv(" or ", names.items)) : NULL;
}

bool rule_hang(struct diagnosis_context *context)
{
    if (context->fault->kind != FAULT_HANG)
        return false;

    const struct call *blocked = find_blocked(context);
    const char *waiter = blocked ? blocked_phrase(context, blocked) : context->fault->call;
    const char *kernel = context->fault->kernel ?: unfinished_kernels(context);

    if (kernel && (context->fault->place == PLACE_KERNEL || blocked))
        return conclude(context, VERDICT_OPEN,
                        "The program hangs: %s waits for kernel %s, which does not finish%s.",
                        waiter ?: "it", kernel, hang_advice(context));
    if (waiter)
        return conclude(context, VERDICT_SUSPECT_DRIVER, "The program hangs: %s never returns.",
                        waiter);
    return false;
}
