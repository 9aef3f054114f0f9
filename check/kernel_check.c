#include "check/kernel_check.h"

#include "check/alone.h"
#include "diagnosis/checker/launch_check.h"

void kernel_check_add(struct kernel_check *check, const struct trace *trace,
                      const struct call *launch, const struct fault *violation,
                      const struct device *device)
{
    struct report *report =
        finding_report(check->run, trace, launch->began, violation, &device->info);
    struct violation *found = &report->fault.violation;
    found->is_sub_buffer = is_sub_buffer(check->plan->model, found->object);

    /* So that an exported program faults on any driver for a processor. */
    struct object *buffer = trace_object(report->trace, found->object);
    if (buffer && violation_meets_guard(found) && found->offset >= 0)
        buffer->guarded = true;
    finding_list_add(&check->result->findings, report);
    guard_run_note_explained(check->guards, launch, &violation->violation);
}

bool kernel_check_group(struct kernel_check *check, const struct trace *alone,
                        const struct call *launch, const uint64_t *work_item)
{
    AUTO(launch_checker) checker = launch_checker_new(check->checker, check->run->trusted);
    SCOPED(launch_verdict) verdict = check_work_group(checker, alone, launch->began, work_item);

    bool has_bad_access = false;
    FOR_EACH (fault, verdict.violations) {
        has_bad_access |= fault->violation.kind == VIOLATION_BAD_ACCESS;
        kernel_check_add(check, verdict.trace, launch, fault, check->checker);
    }
    return has_bad_access;
}
