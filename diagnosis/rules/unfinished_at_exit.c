/* The process exits, and tears the driver down, while commands are still to run. */
#include "diagnosis/objects.h"
#include "diagnosis/rules.h"

/* The last command that the host never saw complete, of the last that each queue was given. */
static const struct call *find_unfinished(const struct diagnosis_context *context)
{
    g_autoptr(GHashTable) queues = g_hash_table_new(NULL, NULL);
    for (size_t i = context->trace->calls.count; i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        if (call_has(call, EFFECT_ENQUEUE) && call->status == 0 &&
            g_hash_table_add(queues, GUINT_TO_POINTER(call->arguments[0].object)) &&
            !is_seen_complete(context, call, UINT64_MAX))
            return call;
    }
    return NULL;
}

bool rule_unfinished_at_exit(struct diagnosis_context *context)
{
    const struct call *last = context->fault->during_exit ? find_unfinished(context) : NULL;
    if (!last || context->fault->place == PLACE_APPLICATION)
        return false;

    cite_call(context, "Nothing waited for", last);
    return conclude(context, VERDICT_OPEN,
                    "The process exits with commands unfinished, the last being %s, so the driver "
                    "is still %s while its libraries are torn down; call clFinish before the exit.",
                    command_phrase(context, last),
                    context->fault->place == PLACE_COMPILER ? "compiling" : "at work");
}
