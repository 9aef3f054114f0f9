#include "import/placing.h"

#include <signal.h>

#include "core/report/driver_message.h"
#include "core/report/frames.h"
#include "import/evidence.h"

static bool has_function(const struct stack *stack, const char *pattern)
{
    FOR_EACH (frame, stack->frames) {
        if (frame->function && g_regex_match(pattern_of(pattern), frame->function, 0, NULL))
            return true;
    }
    return false;
}

static bool has_owner(const struct stack *stack, enum frame_owner owner)
{
    FOR_EACH (frame, stack->frames) {
        if (frame_owner(frame) == owner)
            return true;
    }
    return false;
}

static bool touches_api(const struct stack *stack)
{
    return has_owner(stack, OWNER_DRIVER) || has_owner(stack, OWNER_COMPILER) ||
           has_owner(stack, OWNER_PLUMBING) || has_owner(stack, OWNER_BINDING);
}

/* Workers wait all the time. It tells something only of the main thread, or in an API's call. */
static bool waits_for_program(const struct stack *stack)
{
    return has_function(stack, "^(?:main|_start|__libc_start_main.*)$") ||
           (touches_api(stack) && has_owner(stack, OWNER_APPLICATION));
}

static void put_empty_thread_first(struct report *report)
{
    list_add(&report->threads);
    struct stack *threads = report->threads.items;
    memmove(threads + 1, threads, (report->threads.count - 1) * sizeof *threads);
    threads[0] = (struct stack){0};
    string_list_add(&report->notes, "The text shows part of a list of threads, and none of them is "
                                    "seen to fault or to hang.");
}

static bool shows_faulting_thread(const struct crash *crash, const struct fault *fault,
                                  bool is_waiting)
{
    const struct thread *first = crash->threads.items;
    if (crash->faulting_thread)
        return first->number == 0 || first->number == crash->faulting_thread;
    if (crash->is_from_systemd && first->frames.items[0].number > 0)
        return false;

    /* A wait can fault too, or be sent a signal. gdb lists that thread as 1, or with no number. */
    return !is_waiting || fault->signal == SIGABRT || (fault->signal && first->number <= 1);
}

void placing_settle_thread(struct report *report, const struct crash *crash)
{
    struct fault *fault = &report->fault;
    const struct stack *stack = report_stack(report);
    if (fault->kind != FAULT_SIGNAL)
        return;

    /* People interrupt a program in the debugger because it does not end. */
    bool is_waiting = evidence_is_waiting(stack);
    if (fault->signal == SIGINT ||
        (!fault->signal && is_waiting && !crash->is_core && waits_for_program(stack))) {
        fault->kind = FAULT_HANG;
        fault->signal = 0;
        return;
    }

    if (crash->threads.count && !shows_faulting_thread(crash, fault, is_waiting))
        put_empty_thread_first(report);
}

/* A library that nobody knows may be a driver, and the loader's frame is often gone. */
static bool stopped_in_own_code(const struct stack *stack)
{
    FOR_EACH (frame, stack->frames) {
        enum frame_owner owner = frame_owner(frame);
        if (owner != OWNER_SYSTEM)
            return owner == OWNER_APPLICATION && frame->function &&
                   (!frame->module || !strstr(frame->module, ".so"));
    }
    return false;
}

static bool proves_application(const struct report *report, const struct crash *crash)
{
    const struct stack *stack = report_stack(report);
    bool reaches_start = has_function(stack, "^(?:main|_start|start_thread|_*clone3?)$");
    bool mentions_api = evidence_mentions_api(crash->said_before);
    return reaches_start && stopped_in_own_code(stack) && !touches_api(stack) &&
           !has_owner(stack, OWNER_NOBODY) && !evidence_is_waiting(stack) &&
           report->fault.kind == FAULT_SIGNAL && !(report->fault.signal == SIGABRT && mentions_api);
}

void placing_keep_proven(struct report *report, const struct crash *crash, bool is_stack_whole)
{
    struct fault *fault = &report->fault;
    if (fault->kind == FAULT_DEVICE || fault->kind == FAULT_VIOLATION)
        fault->place = fault->kernel ? PLACE_KERNEL : PLACE_UNKNOWN;
    if (fault->place == PLACE_APPLICATION && !(is_stack_whole && proves_application(report, crash)))
        fault->place = PLACE_UNKNOWN;
    if (fault->place == PLACE_UNKNOWN && fault->kind == FAULT_SIGNAL &&
        driver_message_is_abort(fault->message))
        fault->place = PLACE_DRIVER;
}
