/* No rule applies: the cause is what was seen, and where. */
#include "core/frames.h"
#include "triage/diagnosis/rules.h"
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

static const char *advice(const struct inquiry *inquiry)
{
    if (inquiry->trace->calls.count == 0)
        return "; with no trace of its calls no more can be told, so run it under `crashtool run`";

    switch (inquiry->fault->place) {
    case PLACE_HEAP:
        return "; no kernel was seen to overrun, so try AddressSanitizer on the host code";
    case PLACE_APPLICATION:
        return "; no OpenCL call was seen to be at fault";
    default:
        return "; no broken rule of OpenCL was found";
    }
}

bool rule_unexplained(struct inquiry *inquiry)
{
    enum fault_place place = inquiry->fault->place;
    bool is_in_driver = place == PLACE_KERNEL || place == PLACE_CALL || place == PLACE_DRIVER;

    return conclude(inquiry, is_in_driver ? VERDICT_SUSPECT_DRIVER : VERDICT_OPEN, "%s comes %s%s.",
                    capitalized(inquiry, fault_phrase(inquiry)), place_phrase(inquiry),
                    advice(inquiry));
}
