/* Hangs: what waits on what. */
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/checks.h"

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
static const struct call *find_blocked(const struct inquiry *inquiry)
{
    if (inquiry->call && !inquiry->call->ended && call_blocks(inquiry->call))
        return inquiry->call;

    for (size_t i = inquiry->trace->calls.count; i-- > 0;) {
        const struct call *call = inquiry->trace->calls.items[i];
        if (!call->ended && call_blocks(call))
            return call;
    }
    return NULL;
}

static const char *blocked_phrase(struct inquiry *inquiry, const struct call *call)
{
    if (call->id == CALL_hostPoll)
        return "the application's polling loop";
    if (call_is(call, TRAIT_WAIT))
        return call_phrase(inquiry, call);

    const char *what = strstr(call_api(call)->name, "Read") ? "read" : "call";
    return phrase(inquiry, "the blocking %s %s", what, call_phrase(inquiry, call));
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

static bool waits_for_whole_queue(const struct inquiry *inquiry, const struct call *call)
{
    bool is_marker = call->id == CALL_clEnqueueMarkerWithWaitList ||
                     call->id == CALL_clEnqueueBarrierWithWaitList;
    return !is_out_of_order(inquiry, call_argument(call, "queue")->object) ||
           call->id == CALL_clFinish || call->id == CALL_clEnqueueMarker ||
           (is_marker && call_argument(call, "wait_list")->list.count == 0);
}

static void add_waiter(const struct inquiry *inquiry, struct waits *waits, const struct call *call,
                       const struct waiter *behind)
{
    struct waiter *waiter = g_new(struct waiter, 1);
    *waiter = (struct waiter){call, behind};
    g_ptr_array_add(waits->waiters, waiter);

    FOR_EACH (event, call_argument(call, "wait_list")->list)
        want(waits, event->object, waiter);
    if (call->id == CALL_hostPoll)
        want(waits, call->arguments[hostPoll_event].object, waiter);
    else if (waits_for_whole_queue(inquiry, call))
        want(waits, call_argument(call, "queue")->object, waiter);
}

/* Backwards from the blocked call, to the clCreateUserEvent of one that it depends on. */
static const struct call *find_unset_event(const struct inquiry *inquiry,
                                           const struct call *blocked, struct waits *waits)
{
    g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);
    add_waiter(inquiry, waits, blocked, NULL);

    for (size_t i = inquiry->trace->calls.count; i-- > 0;) {
        const struct call *call = inquiry->trace->calls.items[i];
        uint32_t event = call_argument(call, "event")->object ?: call->result.object;

        if (call->id == CALL_clSetUserEventStatus && call->status == 0) {
            g_hash_table_add(set, GUINT_TO_POINTER(event));
        } else if (call->id == CALL_clCreateUserEvent) {
            if (waiter_for(waits, event) && !g_hash_table_contains(set, GUINT_TO_POINTER(event)))
                return call;
        } else if (call_is(call, TRAIT_ENQUEUE) && call->began < blocked->began && !call->status) {
            const struct waiter *behind =
                waiter_for(waits, event) ?: waiter_for(waits, call_argument(call, "queue")->object);
            if (behind)
                add_waiter(inquiry, waits, call, behind);
        }
    }
    return NULL;
}

static void cite_chain(struct inquiry *inquiry, const struct waiter *waiter, uint32_t event)
{
    const char *awaited = object_phrase(inquiry, event);
    for (int step = 0; waiter && step < LONGEST_CHAIN; step++, waiter = waiter->behind) {
        const char *own = command_phrase(inquiry, waiter->call);
        add_evidence(inquiry, "%s waits for %s.", capitalized(inquiry, own), awaited);
        awaited = own;
    }
}

/* The event may be meant to be set by a callback that the driver owes, or by a thread it holds. */
static bool may_be_driver_that_stalls(const struct inquiry *inquiry, const struct call *blocked)
{
    FOR_EACH (call, inquiry->trace->calls) {
        if ((*call)->id == CALL_clSetEventCallback || (!(*call)->ended && *call != blocked))
            return true;
    }
    return false;
}

bool rule_unset_user_event(struct inquiry *inquiry)
{
    const struct call *blocked = inquiry->fault->kind == FAULT_HANG ? find_blocked(inquiry) : NULL;
    if (!blocked)
        return false;

    SCOPED(waits) waits = {g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func(g_free)};
    const struct call *maker = find_unset_event(inquiry, blocked, &waits);
    if (!maker)
        return false;

    uint32_t event = maker->result.object;
    const struct waiter *held = waiter_for(&waits, event);
    cite_call(inquiry, "Made by", maker);
    cite_chain(inquiry, held, event);

    const char *between =
        held->behind ? phrase(inquiry, "%s, which waits for ", command_phrase(inquiry, held->call))
                     : "";
    return conclude(inquiry,
                    may_be_driver_that_stalls(inquiry, blocked) ? VERDICT_OPEN : VERDICT_VIOLATION,
                    "The program hangs: %s waits for %sthe user %s of %s, which was never set with "
                    "clSetUserEventStatus.",
                    blocked_phrase(inquiry, blocked), between, object_phrase(inquiry, event),
                    call_phrase(inquiry, maker));
}

/* ---- Others */

/* Other callbacks, such as that of a build, may block. */
static bool forbids_blocking(const struct call *registration)
{
    return registration && (registration->id == CALL_clSetEventCallback ||
                            registration->id == CALL_clSetMemObjectDestructorCallback);
}

bool rule_wait_in_callback(struct inquiry *inquiry)
{
    FOR_EACH (item, inquiry->trace->calls) {
        const struct call *call = *item;
        const struct call *registration = maker_of(inquiry, call->callback);
        if (call->ended || !forbids_blocking(registration) || !call_blocks(call) ||
            call_is(call, TRAIT_HOST))
            continue;

        cite_call(inquiry, "The callback was registered by", registration);
        return conclude(inquiry, VERDICT_VIOLATION,
                        "%s waits inside a callback, on a thread that the driver needs, and never "
                        "returns (%s); OpenCL leaves blocking calls in a callback undefined.",
                        capitalized(inquiry, blocked_phrase(inquiry, call)),
                        fault_name(inquiry->fault));
    }
    return false;
}

static const char *hang_advice(struct inquiry *inquiry)
{
    if (!inquiry->row)
        return "";
    if (inquiry_checks(inquiry)->is_complete)
        return ", though it ends under the checker with no invalid access";
    return "; look for a loop that cannot end, or for work that needs more than the time allowed";
}

/* The kernels of the last launches that the host never saw complete, as "a or b"; or NULL. */
static const char *unfinished_kernels(struct inquiry *inquiry)
{
    SCOPED(string_list) names = {0};
    int launches = 0;

    for (size_t i = inquiry->trace->calls.count; i-- > 0 && launches < RECENT_LAUNCHES;) {
        const struct call *call = inquiry->trace->calls.items[i];
        const char *name = call_is(call, TRAIT_LAUNCH) ? kernel_name(inquiry, call) : NULL;
        if (!name || call->status != 0)
            continue;
        if (is_seen_complete(inquiry, call, UINT64_MAX))
            break;

        launches++;
        if (!string_list_has(&names, name))
            string_list_add(&names, "%s", name);
    }

    list_add(&names);
    return launches ? keep(inquiry, g_strjoinv(" or ", names.items)) : NULL;
}

bool rule_hang(struct inquiry *inquiry)
{
    if (inquiry->fault->kind != FAULT_HANG)
        return false;

    const struct call *blocked = find_blocked(inquiry);
    const char *waiter = blocked ? blocked_phrase(inquiry, blocked) : inquiry->fault->call;
    const char *kernel = inquiry->fault->kernel ?: unfinished_kernels(inquiry);

    if (kernel && (inquiry->fault->place == PLACE_KERNEL || blocked))
        return conclude(inquiry, VERDICT_OPEN,
                        "The program hangs: %s waits for kernel %s, which does not finish%s.",
                        waiter ?: "it", kernel, hang_advice(inquiry));
    if (waiter)
        return conclude(inquiry, VERDICT_SUSPECT_DRIVER, "The program hangs: %s never returns.",
                        waiter);
    return false;
}
