/* The driver faults while it loads a program that was not made from source. */
#include "triage/diagnosis/rules.h"

/* The call that loaded the binary that the call at fault works on, or NULL. */
static const struct call *find_loader(const struct inquiry *inquiry)
{
    const struct call *call = inquiry->call;
    if (!call || call_is(call, TRAIT_RELEASE))
        return NULL;

    uint32_t program = call_argument(call, "program")->object;
    const struct call *maker = program ? maker_of(inquiry, program) : call;
    bool is_loader = maker && (maker->id == CALL_clCreateProgramWithBinary ||
                               maker->id == CALL_clCreateProgramWithIL);
    return is_loader ? maker : NULL;
}

bool rule_bad_binary(struct inquiry *inquiry)
{
    const struct call *loader = find_loader(inquiry);
    if (!loader)
        return false;

    const struct value *binary = loader->id == CALL_clCreateProgramWithIL
                                     ? call_argument(loader, "il")
                                     : value_item(call_argument(loader, "binaries"), 0);
    size_t size = value_byte_count(binary);

    cite_call(inquiry, "The call:", inquiry->call);
    add_evidence(inquiry, "The fault: %s.", fault_phrase(inquiry));
    return conclude(inquiry, VERDICT_OPEN,
                    "The driver %s on the binary%s%s given to %s, which may be cut short, damaged "
                    "or from another driver; clear the application's cache of binaries.",
                    inquiry->call->status ? "returns an error" : "faults", size ? " of " : "",
                    size ? size_phrase(inquiry, size) : "", call_phrase(inquiry, loader));
}
