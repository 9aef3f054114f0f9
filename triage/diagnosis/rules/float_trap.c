/* The host unmasked a floating-point trap, and the driver runs legal arithmetic in that mode. */
#include <signal.h>

#include "core/fault_text.h"
#include "core/float_mode.h"
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/guards.h"
#include "triage/diagnosis/runs/narrow.h"
#include "triage/diagnosis/runs/trials.h"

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

static void try_without_traps(struct inquiry *inquiry)
{
    AUTO(trace) changed = trace_copy(inquiry->trace);
    FOR_EACH (change, changed->changes)
        change->float_mode &= ~FLOAT_TRAPS;
    if (try_change(inquiry, changed, "with floating-point traps masked") == TRIAL_CURED)
        add_evidence(inquiry, "With the traps masked, the same calls pass.");
}

static const char *work_item_phrase(struct inquiry *inquiry)
{
    SCOPED(part) part = inquiry->row ? narrow_launch(inquiry, 1) : (struct part){0};
    if (!part.faults || part.needs_group)
        return "";

    int dimensions = inquiry->launch.dimensions;
    g_autoptr(GString) id = g_string_new(NULL);
    for (int i = 0; i < dimensions; i++)
        g_string_append_printf(id, "%s%" PRIu64, i ? ", " : "", part.first[i]);
    return phrase(inquiry, dimensions > 1 ? ", work-item (%s)" : ", work-item %s", id->str);
}

static const char *place_phrase(struct inquiry *inquiry)
{
    if (inquiry->fault->place == PLACE_COMPILER)
        return "in the driver's compiler";
    if (!is_kernel_fault(inquiry))
        return inquiry->fault->place == PLACE_KERNEL ? "in a kernel" : "in the driver";

    int line = find_faulting_line(inquiry);
    if (line)
        cite_line(inquiry, line);
    return phrase(inquiry, "in kernel %s%s%s%s", inquiry->launch.name, line ? " at " : "",
                  line ? line_phrase(inquiry, line) : "", work_item_phrase(inquiry));
}

/* OpenCL has no rule on the host's mode, so neither side is shown to break one. */
bool rule_float_trap(struct inquiry *inquiry)
{
    const struct fault *fault = inquiry->fault;
    if (fault->place == PLACE_APPLICATION || !host_unmasked(inquiry->trace, traps_behind(fault)))
        return false;

    const char *place = place_phrase(inquiry);
    try_without_traps(inquiry);
    return conclude(inquiry, VERDICT_OPEN,
                    "SIGFPE comes from a trap on %s %s, as the host unmasked floating-point traps "
                    "and the driver "
                    "works in that mode; OpenCL allows the operation, so mask the traps "
                    "(fedisableexcept) from before the first OpenCL call.",
                    fault_arithmetic_text(fault), place);
}
