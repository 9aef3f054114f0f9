/* No rule applies: the cause is what was seen, and where. */
#include "core/frames.h"
#include "triage/diagnosis/rules.h"
#include "triage/diagnosis/runs/checks.h"
#include "triage/diagnosis/runs/guards.h"

static const char *user_frame_phrase(struct inquiry *inquiry)
{
    const struct frame *frame = stack_user_frame(report_stack(inquiry->report));
    return frame ? phrase(inquiry, " in %s", keep(inquiry, frame_text(frame))) : "";
}

static const char *kernel_phrase(struct inquiry *inquiry)
{
    const char *kernel = inquiry->fault->kernel;
    if (!kernel)
        return "in a kernel";

    int line = is_kernel_fault(inquiry) ? find_faulting_line(inquiry) : 0;
    if (!line)
        return phrase(inquiry, "in kernel %s", kernel);

    cite_line(inquiry, line);
    return phrase(inquiry, "in kernel %s at %s", kernel, line_phrase(inquiry, line));
}

static const char *place_phrase(struct inquiry *inquiry)
{
    const char *call =
        inquiry->call ? command_phrase(inquiry, inquiry->call) : inquiry->fault->call;

    switch (inquiry->fault->place) {
    case PLACE_KERNEL:
        return kernel_phrase(inquiry);
    case PLACE_CALL:
        return phrase(inquiry, "inside %s", call ?: "a call to the driver");
    case PLACE_DRIVER:
        return phrase(inquiry, "on a thread of the driver%s%s", call ? ", during " : "",
                      call ?: "");
    case PLACE_HEAP:
        return phrase(inquiry, "when the allocator finds the heap corrupt%s",
                      user_frame_phrase(inquiry));
    case PLACE_APPLICATION:
        return phrase(inquiry, "outside OpenCL%s", user_frame_phrase(inquiry));
    default:
        return "at a place that the report does not show";
    }
}

/* What the checker has against the program, in a run of its own or in the device table; or NULL. */
static const char *objection_phrase(struct inquiry *inquiry)
{
    FOR_EACH (complaint, *inquiry_complaints(inquiry)) {
        if (complaint->kind != COMPLAINT_FATAL)
            return complaint_phrase(inquiry, complaint);
    }

    for (size_t i = 0; inquiry->replays && i < inquiry->replays->rows.count; i++) {
        const struct replay *row = &inquiry->replays->rows.items[i];
        if ((row->outcome == OUTCOME_FLAGGED || row->outcome == OUTCOME_REJECTED) && row->detail)
            return phrase(inquiry, "%s reports \"%s\"", row->device, row->detail);
    }
    return NULL;
}

static const char *advice(struct inquiry *inquiry)
{
    if (inquiry->trace->calls.count == 0)
        return "; with no trace of its calls no more can be told, so run it under `crashtool run`";

    const char *objection = objection_phrase(inquiry);
    if (objection)
        return phrase(inquiry, "; %s, which was not shown to be its cause", objection);

    switch (inquiry->fault->place) {
    case PLACE_HEAP:
        return "; no kernel was seen to overrun, so try AddressSanitizer on the host code";
    case PLACE_APPLICATION:
        return "; no OpenCL call was seen to be at fault";
    default:
        return "; no broken rule of OpenCL was found";
    }
}

/* Handles and numbers can be checked in full; what a pointer leads to cannot. */
static bool takes_pointer(const struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        enum api_role role = call_api(call)->parameters[i].role;
        enum value_kind kind = call->arguments[i].kind;
        if (kind == VALUE_POINTER || kind == VALUE_WILD ||
            (role == ROLE_OUTPUT && kind != VALUE_NULL))
            return true;
    }
    return false;
}

/* A kernel is the application's code, so a fault in it that nothing explains blames nobody. */
static bool is_in_drivers_code(const struct inquiry *inquiry)
{
    enum fault_place place = inquiry->fault->place;
    return (place == PLACE_CALL || place == PLACE_DRIVER) && inquiry->call &&
           !takes_pointer(inquiry->call);
}

bool rule_unexplained(struct inquiry *inquiry)
{
    return conclude(inquiry, is_in_drivers_code(inquiry) ? VERDICT_SUSPECT_DRIVER : VERDICT_OPEN,
                    "%s comes %s%s.", capitalized(inquiry, fault_phrase(inquiry)),
                    place_phrase(inquiry), advice(inquiry));
}
