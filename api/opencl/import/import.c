/* OpenCL's error codes in text: as programs print them, and in PyOpenCL's exceptions. */
#include "api/opencl/import/import.h"

#include "core/report/symptoms/build_log.h"
#include "core/trace/api_model.h"
#include "import/records.h"
#include "import/traceback.h"

enum {
    LOWEST_STATUS = -72, /* of those that OpenCL's core defines */
    LONGEST_CLASS = 40,
    LONGEST_LOG = 20000,
};

/* A code follows each match. */
static const char error_sign[] =
    "CL(?=_[A-Z])|(?:\\(|[Ee]rr(?:or)?|ERROR|code|status|return(?:ed|s)|failed|with|ret)[:=#]{0,2}("
    "?=-\\d)"
    "|cl[A-Z][A-Za-z]{3,40}(?:\\(\\))?[:=](?=-\\d)|(?:failed|[Ee]rror):(?=[A-Z][A-Za-z_]{8})";

/* With no white space, a name runs on into the next word; the longest that fits is the one. */
static const char *call_at(struct span text)
{
    const char *longest = NULL;
    for (int id = 0; id < api_call_count; id++) {
        const char *name = api_calls[id].name;
        if (span_starts(text, name) && (!longest || strlen(name) > strlen(longest)))
            longest = name;
    }
    return longest;
}

static const char *find_call(struct span text, bool wants_last)
{
    const char *call = NULL;
    for (size_t at = 0; at < text.length && (wants_last || !call); at++) {
        struct span rest = span_from(text, at);
        if (span_starts(rest, "cl") && g_ascii_isupper(span_at(rest, 2)) && call_at(rest))
            call = call_at(rest);
    }
    return call;
}

/* Bindings write "OUT_OF_RESOURCES", "out of resources" or "OutOfResources". */
static bool starts_with_words(struct span text, const char *name)
{
    for (; *name; name++) {
        if (g_ascii_toupper(span_at(text, 0)) == *name)
            text = span_from(text, 1);
        else if (*name != '_')
            return false;
    }
    return true;
}

static int status_named_at(struct span text)
{
    int longest = 0;
    size_t length = 0;
    span_take(&text, "CL");
    for (int status = -1; status >= LOWEST_STATUS; status--) {
        const char *name = status_name(status);
        if (name && strlen(name) > length && starts_with_words(text, name + strlen("CL"))) {
            longest = status;
            length = strlen(name);
        }
    }
    return longest;
}

static int status_at(struct span text)
{
    int number = 0;
    if (!span_take(&text, "-"))
        return status_named_at(text);

    span_take_number(&text, &number);
    return status_name(-number) ? -number : 0;
}

static bool is_mentioned(struct span text)
{
    return find_call(text, false) || span_find(text, "(?i:opencl)|OCL|CL_?[A-Ze]", NULL);
}

static bool find_error(struct span before, struct span after, struct fault *fault)
{
    int status = 0;
    for (struct match match = {.after = before}; span_find(match.after, error_sign, &match);)
        status = status_at(match.after) ?: status;

    /* Any library has negative codes. */
    const char *call = find_call(before, true) ?: find_call(after, false);
    if (!status || (!call && !is_mentioned(before)))
        return false;

    fault->status = status;
    fault->call = g_strdup(call);
    return true;
}

static bool names_status(const struct match *match)
{
    return status_named_at(match->after) != 0;
}

/* PyOpenCL generates a function for each kernel. */
static char *launched_kernel(const struct traceback *traceback)
{
    static const char prefix[] = "enqueue_knl_";
    FOR_EACH (frame, traceback->frames) {
        if (frame->function && g_str_has_prefix(frame->function, prefix))
            return g_strdup(frame->function + strlen(prefix));
    }
    return NULL;
}

/* "pyopencl._cl.LogicError: clSetKernelArg failed: INVALID_ARG_SIZE - when processing arg#2" */
static bool read_exception(struct crashes *crashes, const struct match *record)
{
    bool names_binding =
        span_find(span_last(record->before, LONGEST_CLASS), "pyopencl\\.[\\w.]+:$", NULL);
    if (!names_binding && !traceback_leads_to(&crashes->traceback, record))
        return false;

    struct crash *crash = crashes_begin_api_error(crashes, record, FAULT_FAILED_CALL);
    bool makes_buffer = span_starts(record->groups[1], "create_buffer");
    crash->fault.status = status_named_at(record->after);
    crash->fault.call = g_strdup(makes_buffer ? "clCreateBuffer" : call_at(record->groups[1]));

    crash->fault.kernel = launched_kernel(&crash->traceback);

    struct span rest = record_from(record, 1);
    struct match device;
    if (span_find(rest, "Buildon<pyopencl\\.Device'([^']{1,200})'on'([^']{1,200})'", &device)) {
        circumstances_set(&crash->circumstances.device.name, span_prose(device.groups[1]));
        circumstances_set(&crash->circumstances.device.platform, span_prose(device.groups[2]));
    }

    g_autofree char *line = span_prose(span_take_line(&rest));
    crash_note(crash, "The exception says: %s", line);

    g_autofree char *log = span_text(span_part(record->after, 0, LONGEST_LOG), "\n");
    if (span_find(record->groups[1], "(?:Build|Compile|Link)Program", NULL))
        fault_set_build_log(&crash->fault, strstr(log, "error:") ? log : NULL);
    if (crash->fault.build_error)
        crash->fault.kind = FAULT_FAILED_BUILD;
    return true;
}

static const struct rule exception_rules[] = {
    {"(?<=Error:)(?!cu[A-Z])([A-Za-z_.]{1,60}?)failed:", read_exception, names_status},
    {0},
};

const struct api_import opencl_import = {
    .formats = (const struct rule *const[]){exception_rules, NULL},
    .error_sign = error_sign,
    .is_mentioned = is_mentioned,
    .find_error = find_error,
};
