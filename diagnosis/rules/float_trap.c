/* The host unmasked a floating-point trap, and the driver runs legal arithmetic in that mode. */
#include <signal.h>

#include "core/report/fault_text.h"
#include "core/trace/float_mode.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/guards.h"
#include "diagnosis/runs/narrow.h"
#include "diagnosis/runs/trials.h"

static uint32_t traps_behind(const struct fault *fault)
{
    static const uint32_t traps[] = {
        [FPE_FLTDIV] = FLOAT_TRAP_DIVISION,
        [FPE_FLTOVF] = FLOAT_TRAP_OVERFLOW,
        [FPE_FLTUND] = FLOAT_TRAP_UNDERFLOW | FLOAT_TRAP_DENORMAL,
        [FPE_FLTRES] = FLOAT_TRAP_INEXACT,
        [FPE_FLTINV] = FLOAT_TRAP_INVALID,
    };
    bool is_known = fault->signal == SIGFPE && (unsigned)fault->signal_code < G_N_ELEMENTS(traps);
    return is_known ? traps[fault->signal_code] : 0;
}

static bool host_unmasked(const struct trace *trace, uint32_t traps)
{
    FOR_EACH (change, trace->changes) {
        if (change->kind == CHANGE_FLOAT_MODE && (change->float_mode & traps))
            return true;
    }
    return false;
}

static void try_without_traps(struct diagnosis_context *context)
{
    AUTO(trace) changed = trace_copy(context->trace);
    FOR_EACH (change, changed->changes)
        change->float_mode &= ~FLOAT_TRAPS;
    if (try_change(context, changed, "with floating-point traps masked") == TRIAL_CURED)
        add_evidence(context, "With the traps masked, the same calls pass.");
}

static const char *actor_phrase(struct diagnosis_context *context)
{
    SCOPED(part) part = context->row ? narrow_launch(context, 1) : (struct part){0};
    if (!part.faults || part.needs_group)
        return "";

    cite_work_item(context, part.first);
    return phrase(context, ", %s", work_item_phrase(context, part.first));
}

static const char *place_phrase(struct diagnosis_context *context)
{
    if (context->fault->place == PLACE_COMPILER)
        return "in the driver's compiler";
    if (!is_kernel_fault(context))
        return context->fault->place == PLACE_KERNEL ? "in a kernel" : "in the driver";

    int line = find_faulting_line(context);
    if (line)
        cite_line(context, line);
    return phrase(context, "in kernel %s%s%s%s", context->launch.name, line ? " at " : "",
                  line ? line_phrase(context, line) : "", actor_phrase(context));
}

/* OpenCL has no rule on the host's mode, so neither side is shown to break one. */
bool rule_float_trap(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    if (fault->place == PLACE_APPLICATION || !host_unmasked(context->trace, traps_behind(fault)))
        return false;

    const char *place = place_phrase(context);
    try_without_traps(context);
    return conclude(context, BLAMES_NOBODY,
                    "SIGFPE comes from a trap on %s %s, as the host unmasked floating-point traps "
                    "and the driver works in that mode; %s allows the operation, so mask the traps "
                    "(fedisableexcept) from before the first call to it.",
                    fault_arithmetic_text(fault), place, api_title(context));
}
