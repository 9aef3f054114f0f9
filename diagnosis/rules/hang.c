/* A hang: the loop that a kernel stays in, or else what waits on what. */
#include "diagnosis/loops/endless_loop.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/checks.h"

enum {
    RECENT_LAUNCHES = 8
};

static bool another_device_passes(const struct diagnosis_context *context)
{
    FOR_EACH (row, context->replays->rows) {
        if (row->outcome == OUTCOME_PASSED)
            return true;
    }
    return false;
}

/* A loop that ends on another device may be a driver's doing, which later rules can show. */
bool rule_endless_loop(struct diagnosis_context *context)
{
    struct endless_loop loop =
        context->fault->kind == FAULT_HANG ? find_endless_loop(context) : (struct endless_loop){0};
    if (!loop.phrase)
        return false;

    if (!loop.is_programs_own && another_device_passes(context)) {
        add_evidence(context, "%s.", capitalized(context, loop.phrase));
        return false;
    }
    return conclude(context, loop.is_programs_own ? SHOWS_VIOLATION : BLAMES_NOBODY,
                    "The program hangs: %s.", loop.phrase);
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
        const char *name =
            call_has(call, EFFECT_LAUNCH) ? call_kernel_name(context->trace, call) : NULL;
        if (!name || call->status != 0)
            continue;
        if (model_seen_complete(context->model, call, UINT64_MAX))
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
        return conclude(context, BLAMES_NOBODY,
                        "The program hangs: %s waits for kernel %s, which does not finish%s.",
                        waiter ?: "it", kernel, hang_advice(context));
    if (waiter)
        return conclude(context, SUSPECTS_DRIVER, "The program hangs: %s never returns.", waiter);
    return false;
}
