#include "collector/handler/failure.h"

#include "collector/handler/reader/journal_file.h"
#include "core/report/frames.h"
#include "stack/python_stacks.h"

void failure_add_stack(struct report *report, const struct call *call,
                       const struct crash_failure *failure)
{
    const struct stack *site = trace_site(report->trace, call);
    struct stack *stack = list_add(&report->threads);
    if (site)
        *stack = stack_copy(site);

    g_autofree char *tracebacks = JOURNAL_TEXT(failure->python);
    SCOPED(python_stacks) python = python_stacks_parse(tracebacks);
    FOR_EACH (thread, python.list) {
        if (thread->thread != failure->thread || stack->python_frames.count > 0)
            continue;

        stack->python_frames = TAKE(thread->stack.python_frames);
        *list_add(&report->trace->sites) = stack_copy(stack);
        ((struct call *)call)->site = report->trace->sites.count;
    }
}

/* An exception that the call raised, or that followed from one, has passed through its line. */
static bool comes_from_call(const char *exception, const struct stack *stack)
{
    const struct frame *frame = stack_user_frame(stack);
    if (!frame || stack->python_frames.count == 0)
        return true;

    g_autofree char *place = g_strdup_printf("\"%s\", line %d,", frame->file, frame->line);
    return strstr(exception, place) != NULL;
}

bool failure_was_handled(const struct report *report, const struct journal_crash *crash)
{
    /* pytest leaves the exception of a last test that failed. */
    g_autofree char *exception = JOURNAL_TEXT(crash->failure.exception);
    return exception ? !comes_from_call(exception, report_stack(report)) : crash->runs_pytest;
}
