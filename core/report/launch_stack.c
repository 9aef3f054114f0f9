#include "core/report/launch_stack.h"

#include "core/trace/api_model.h"

#define LAUNCH_THREAD "the launch"

void report_put_launch_first(struct report *report)
{
    const struct call *launch = report_call(report);
    const struct stack *site = launch ? trace_site(report->trace, launch) : NULL;
    if (!site || report->fault.kind != FAULT_DEVICE || !call_api_model(launch)->has_late_faults)
        return;

    bool has_earlier = report->threads.count > 0 && report->threads.items->thread_id == 0;
    if (has_earlier) {
        stack_clear(report->threads.items);
    } else {
        list_add(&report->threads);
        memmove(report->threads.items + 1, report->threads.items,
                (report->threads.count - 1) * sizeof *site);
    }

    report->threads.items[0] = stack_copy(site);
    report->threads.items[0].thread_name = g_strdup(LAUNCH_THREAD);
}
