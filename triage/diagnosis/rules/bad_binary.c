/* The driver faults while it loads a program that was not made from source. */
#include "minimizer/calls.h"
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/trials.h"

/* The call that loaded the binary that the call at fault works on, or NULL. */
static const struct call *find_loader(const struct inquiry *inquiry)
{
    const struct call *call = inquiry->call;
    if (!call || (call_api(call)->result_kind != OBJECT_PROGRAM && !call_is(call, TRAIT_BUILD)))
        return NULL;

    uint32_t program = call_argument(call, "program")->object;
    const struct call *maker = program ? maker_of(inquiry, program) : call;
    bool is_loader = maker && (maker->id == CALL_clCreateProgramWithBinary ||
                               maker->id == CALL_clCreateProgramWithIL);
    return is_loader ? maker : NULL;
}

static enum trial try_loading_alone(struct inquiry *inquiry)
{
    g_autofree bool *needed = trace_needed_calls(inquiry->trace, inquiry->call->began);
    AUTO(trace) alone = trace_with_calls(inquiry->trace, needed);
    return try_change(inquiry, alone, "loading the binary alone");
}

bool rule_bad_binary(struct inquiry *inquiry)
{
    const struct call *loader = find_loader(inquiry);
    enum trial trial = loader ? try_loading_alone(inquiry) : TRIAL_CURED;
    if (trial == TRIAL_CURED)
        return false;

    const struct value *binary = loader->id == CALL_clCreateProgramWithIL
                                     ? call_argument(loader, "il")
                                     : value_item(call_argument(loader, "binaries"), 0);
    size_t size = value_byte_count(binary);

    cite_call(inquiry, "The call:", inquiry->call);
    add_evidence(inquiry, "The fault: %s.", fault_phrase(inquiry));
    return conclude(
        inquiry, VERDICT_OPEN, "The driver %s while it loads the binary%s%s given to %s%s.",
        inquiry->call->status ? "returns an error" : "faults", size ? " of " : "",
        size ? size_phrase(inquiry, size) : "", call_phrase(inquiry, loader),
        trial == TRIAL_UNCHANGED
            ? "; those bytes alone do it, so they are damaged or the driver misreads them"
            : "");
}
