#include "check/guard_faults.h"

#include "check/alone.h"
#include "diagnosis/runs/guards.h"
#include "diagnosis/runs/narrow.h"

/* Whether the checker shows a bad access in the group in which the device faults. */
static bool show_on_checker(struct kernel_check *check, struct diagnosis_context *context,
                            const struct call *launch)
{
    SCOPED(part) part = narrow_launch(context, 1);
    return part.faults && kernel_check_group(check, context->trace, launch, part.first);
}

/* Whether the device alone, with debug information, tells which buffer is overrun. */
static bool show_on_device(struct kernel_check *check, struct diagnosis_context *context,
                           const struct call *launch)
{
    struct bad_access access = {0};
    if (!find_guarded_access(context, &access) || !access.object)
        return false;

    const uint64_t *id = access.work_item;
    struct fault fault = {FAULT_VIOLATION, .place = PLACE_KERNEL};
    fault.violation = (struct violation){
        .kind = VIOLATION_BAD_ACCESS,
        .actor = {access.line, access.has_work_item, id[0], id[1], id[2],
                  access.direction == ACCESS_WRITE},
        .is_whole_group = access.is_whole_group,
        .object = access.object,
        .offset = access.offset,
    };
    kernel_check_add(check, context->trace, launch, &fault, check->guards->device);
    return true;
}

static bool show_alone(struct kernel_check *check, const struct guard_fault *fault)
{
    const struct call *launch = fault->launch;
    AUTO(trace) alone =
        launch_alone(check->plan, check->skeleton, launch_plan_include(check->plan, launch));
    if (!alone)
        return false;

    AUTO(report) report = finding_report(check->run, alone, launch->began, &fault->violation,
                                         &check->guards->device->info);
    struct diagnosis_request request = {report, &(struct replay_table){{0}},
                                        .devices = check->devices};
    SCOPED(diagnosis_context) context = diagnosis_context_new(&request);
    return (check->checker && show_on_checker(check, &context, launch)) ||
           show_on_device(check, &context, launch);
}

/* The fault is a fact, though no more is known of it. */
static void show_in_whole(struct kernel_check *check, const struct guard_fault *fault)
{
    const struct trace *trace = check->plan->trace;
    g_autofree bool *keep = g_new0(bool, trace->calls.count);
    for (size_t i = 0; i <= trace_call_index(trace, fault->launch->began); i++)
        keep[i] = true;

    AUTO(trace) start = trace_copy(trace);
    trace_keep_calls(start, keep);
    kernel_check_add(check, start, fault->launch, &fault->violation, check->guards->device);
}

void explain_guard_faults(struct kernel_check *check)
{
    FOR_EACH (fault, check->guards->faults) {
        if (!fault->is_explained && !show_alone(check, fault) && fault->violation.violation.object)
            show_in_whole(check, fault);
    }
}
