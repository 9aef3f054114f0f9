/* No rule applies: the cause is what was seen, and where. */
#include "core/report/frames.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/checks.h"
#include "diagnosis/runs/guards.h"

static const char *user_frame_phrase(struct diagnosis_context *context)
{
    const struct frame *frame = stack_user_frame(report_stack(context->report));
    return frame ? phrase(context, " in %s", keep(context, frame_text(frame))) : "";
}

static const char *kernel_phrase(struct diagnosis_context *context)
{
    const char *kernel = context->fault->kernel;
    if (!kernel)
        return "in a kernel";

    int line = is_kernel_fault(context) ? find_faulting_line(context) : 0;
    if (!line)
        return phrase(context, "in kernel %s", kernel);

    cite_line(context, line);
    return phrase(context, "in kernel %s at %s", kernel, line_phrase(context, line));
}

static const char *place_phrase(struct diagnosis_context *context)
{
    const char *call =
        context->call ? command_phrase(context, context->call) : context->fault->call;

    switch (context->fault->place) {
    case PLACE_KERNEL:
        return kernel_phrase(context);
    case PLACE_CALL:
        return phrase(context, "inside %s", call ?: "a call to the driver");
    case PLACE_DRIVER:
        return phrase(context, "on a thread of the driver%s%s", call ? ", during " : "",
                      call ?: "");
    case PLACE_HEAP:
        return phrase(context, "when the allocator finds the heap corrupt%s",
                      user_frame_phrase(context));
    case PLACE_APPLICATION:
        return phrase(context, "outside %s%s", api_title(context), user_frame_phrase(context));
    default:
        return "at a place that the report does not show";
    }
}

/* What the checker has against the program, in a run of its own or in the device table; or NULL. */
static const char *objection_phrase(struct diagnosis_context *context)
{
    FOR_EACH (finding, *context_checker_findings(context)) {
        if (finding->kind != FINDING_FATAL)
            return finding_phrase(context, finding);
    }

    for (size_t i = 0; context->replays && i < context->replays->rows.count; i++) {
        const struct replay *row = &context->replays->rows.items[i];
        if ((row->outcome == OUTCOME_FLAGGED || row->outcome == OUTCOME_REJECTED) && row->detail)
            return phrase(context, "%s reports \"%s\"", row->device, row->detail);
    }
    return NULL;
}

static const char *advice(struct diagnosis_context *context)
{
    if (context->trace->calls.count == 0)
        return "; with no trace of its calls no more can be told, so run it under `crashtool run`";

    const char *objection = objection_phrase(context);
    if (objection)
        return phrase(context, "; %s, which was not shown to be its cause", objection);

    switch (context->fault->place) {
    case PLACE_HEAP:
        return "; no kernel was seen to overrun, so try AddressSanitizer on the host code";
    case PLACE_APPLICATION:
        return phrase(context, "; no %s call was seen to be at fault", api_title(context));
    default:
        return phrase(context, "; no broken rule of %s was found", api_title(context));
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
static bool is_in_drivers_code(const struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    return (fault_is_inside_call(fault) || fault->place == PLACE_DRIVER) && context->call &&
           !takes_pointer(context->call);
}

bool rule_unexplained(struct diagnosis_context *context)
{
    return conclude(context, is_in_drivers_code(context) ? SUSPECTS_DRIVER : BLAMES_NOBODY,
                    "%s comes %s%s.", capitalized(context, fault_phrase(context)),
                    place_phrase(context), advice(context));
}
