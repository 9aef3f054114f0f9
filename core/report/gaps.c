#include "core/report/gaps.h"

#include <signal.h>

#include "core/report/frames.h"

enum {
    SUSPECT_FRAMES = 3,        /* further out, a null argument is seldom the cause */
    NULL_PAGE_SIZE = 64 << 10, /* a fault below this address came through a null pointer */
};

/* The host's backtrace then shows only who was told. */
static bool is_on_device(const struct report *report)
{
    return report->origin == ORIGIN_PASTED &&
           (report->fault.kind == FAULT_DEVICE || report->fault.kind == FAULT_VIOLATION);
}

static bool lacks_backtrace(const struct report *report)
{
    const struct stack *stack = report_stack(report);
    return stack->frames.count + stack->python_frames.count == 0 && !is_on_device(report);
}

/* A stop line, or that and a step or two of `up`. */
static bool lacks_outer_frames(const struct report *report)
{
    const struct stack *stack = report_stack(report);
    return report->origin == ORIGIN_PASTED && stack->frames.count > 0 && stack->frames.count <= 2 &&
           !stack_user_frame(stack) && !is_on_device(report);
}

static bool lacks_native_frames(const struct report *report)
{
    const struct stack *stack = report_stack(report);
    bool is_exception = fault_is_failed_call(&report->fault) && !report->fault.signal;
    return stack->python_frames.count && !stack->frames.count && !is_on_device(report) &&
           !is_exception;
}

static bool lacks_kernel(const struct report *report)
{
    return is_on_device(report) && !report->fault.kernel;
}

/* The C library's symbols say nothing of the fault, so the first frame beyond it decides. */
static bool lacks_symbols(const struct report *report)
{
    FOR_EACH (frame, report_stack(report)->frames) {
        if (frame_owner(frame) != OWNER_SYSTEM)
            return !frame->function && !is_on_device(report);
    }
    return false;
}

static bool lacks_signal(const struct report *report)
{
    return report->fault.kind == FAULT_SIGNAL && !report->fault.signal &&
           !is_panic_message(report->fault.message);
}

static bool lacks_device(const struct report *report)
{
    return !report->device.name;
}

static bool lacks_driver_version(const struct report *report)
{
    return !report->device.driver_version;
}

static bool lacks_trace(const struct report *report)
{
    return report->origin == ORIGIN_PASTED || report->content == CONTENT_STACK;
}

static const struct gap {
    bool (*is_in)(const struct report *report);
    const char *phrase;
    const char *request; /* NULL for one in the API's words */
} gaps[] = {
    {lacks_backtrace, "no backtrace", "Could you send a backtrace (`thread apply all bt` in gdb)?"},
    {lacks_outer_frames, "no full backtrace",
     "Could you send the whole backtrace (`thread apply all bt` in gdb)?"},
    {lacks_native_frames, "no native backtrace",
     "Could you send a backtrace from gdb (`thread apply all bt`)? Python's ends at the driver."},
    {lacks_symbols, "no symbols",
     "Could you install debug symbols? The frame that failed has no name."},
    {lacks_signal, "no signal", "How did the program end, and what did it print last?"},
    {lacks_kernel, "no kernel", NULL},
    {lacks_device, "no device", NULL},
    {lacks_driver_version, "no driver version", NULL},
    {lacks_trace, "no calls or kernel source",
     "Could you send the kernel's source and the calls that lead to the fault?"},
};

struct string_list report_gaps(const struct report *report)
{
    struct string_list phrases = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++) {
        if (gaps[i].is_in(report))
            string_list_add(&phrases, "%s", gaps[i].phrase);
    }
    return phrases;
}

static const char *request_for(const struct gap *gap, const struct api_report *api)
{
    if (gap->is_in == lacks_kernel)
        return api->kernel_request ?: "Which kernel faulted, or which were running?";
    if (gap->is_in == lacks_device)
        return api->device_request;
    return gap->is_in == lacks_driver_version ? api->driver_request : gap->request;
}

struct string_list report_requests(const struct report *report)
{
    struct string_list requests = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++) {
        if (gaps[i].is_in(report))
            string_list_add(&requests, "%s",
                            request_for(&gaps[i], api_reports[report->device.api]));
    }
    return requests;
}

static bool may_come_from_null(const struct fault *fault)
{
    if (fault->kind == FAULT_DEVICE || fault->kind == FAULT_HANG ||
        fault->access == ACCESS_PROTECTION)
        return false;
    if (fault->has_address && fault->address >= NULL_PAGE_SIZE)
        return false;
    return !fault->signal || fault->signal == SIGSEGV || fault->signal == SIGBUS;
}

/* Drivers and bindings keep the specification's names as they pass these along. */
static bool is_optional_in_opencl(const char *name)
{
    static const char *const optional[] = {
        "errcode_ret",     "event_wait_list", "global_work_offset",
        "local_work_size", "pfn_notify",      "param_value_size_ret",
        "user_data",       "properties",      NULL,
    };
    return name_index(optional, name) >= 0;
}

/* "0x0" is how gdb shows it, "0x0000000000000000" lldb. */
static bool is_null(const struct pair *argument)
{
    const char *value = argument->value;
    if (!argument->name || !value || !g_str_has_prefix(value, "0x0"))
        return false;

    const char *digits = value + strlen("0x");
    return digits[strspn(digits, "0")] == '\0';
}

static void add_null_arguments(struct string_list *phrases, const struct frame *frame)
{
    g_autofree char *file = frame->file ? g_path_get_basename(frame->file) : NULL;
    g_autofree char *place = file ? g_strdup_printf(" at %s:%d", file, frame->line) : g_strdup("");

    FOR_EACH (argument, frame->arguments) {
        if (is_null(argument) && !is_optional_in_opencl(argument->name))
            string_list_add(phrases, "%s is null in %s%s", argument->name, frame->function, place);
    }
}

struct string_list report_null_arguments(const struct report *report)
{
    struct string_list phrases = {0};
    if (!may_come_from_null(&report->fault))
        return phrases;

    int seen = 0;
    FOR_EACH (frame, report_stack(report)->frames) {
        enum frame_owner owner = frame_owner(frame);
        if (owner == OWNER_SYSTEM || owner == OWNER_INTERPRETER || owner == OWNER_PLUMBING)
            continue;

        if (frame->function)
            add_null_arguments(&phrases, frame);
        if (++seen == SUSPECT_FRAMES)
            break;
    }
    return phrases;
}
