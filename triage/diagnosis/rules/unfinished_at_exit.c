/* The process exits, and tears the driver down, while commands are still to run. */
#include "triage/diagnosis/objects.h"
#include "triage/diagnosis/rules.h"

/* The last command that the host never saw complete, of the last that each queue was given. */
static const struct call *find_unfinished(const struct inquiry *inquiry)
{
    g_autoptr(GHashTable) queues = g_hash_table_new(NULL, NULL);
    for (size_t i = inquiry->trace->calls.count; i-- > 0;) {
        const struct call *call = inquiry->trace->calls.items[i];
        if (call_is(call, TRAIT_ENQUEUE) && call->status == 0 &&
            g_hash_table_add(queues, GUINT_TO_POINTER(call->arguments[0].object)) &&
            !is_seen_complete(inquiry, call, UINT64_MAX))
            return call;
    }
    return NULL;
}

bool rule_unfinished_at_exit(struct inquiry *inquiry)
{
    const struct call *last = inquiry->fault->during_exit ? find_unfinished(inquiry) : NULL;
    if (!last || inquiry->fault->place == PLACE_APPLICATION)
        return false;

    cite_call(inquiry, "Nothing waited for", last);
    return conclude(inquiry, VERDICT_OPEN,
                    "The process exits with commands unfinished, the last being %s, so the driver "
                    "is still %s while its libraries are torn down; call clFinish before the exit.",
                    command_phrase(inquiry, last),
                    inquiry->fault->place == PLACE_COMPILER ? "compiling" : "at work");
}
