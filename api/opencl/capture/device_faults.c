#include "api/opencl/capture/device_faults.h"

#include <stdarg.h>
#include <stdio.h>

#include "api/opencl/table/device_fault.h"
#include "collector/recorder/calls/calls.h"
#include "collector/recorder/crash/crash.h"
#include "collector/recorder/entry/imports.h"
#include "collector/recorder/journal/session.h"

enum {
    MOST_CANCEL_CODES = 16
};

/* ---- Error codes */

/* The different states that user events were cancelled with. */
static PER_JOURNAL _Atomic cl_int cancel_codes[MOST_CANCEL_CODES];

void device_faults_note_user_event(cl_int state)
{
    for (int i = 0; state < 0 && i < MOST_CANCEL_CODES; i++) {
        cl_int known = 0;
        if (atomic_compare_exchange_strong(&cancel_codes[i], &known, state) || known == state)
            return;
    }
}

static bool follows_cancellation(cl_int status)
{
    for (int i = 0; i < MOST_CANCEL_CODES; i++) {
        if (cancel_codes[i] == status)
            return true;
    }
    return cancel_codes[MOST_CANCEL_CODES - 1] ||
           (cancel_codes[0] && status_may_follow_cancellation(status));
}

static bool is_fault(cl_int status, enum status_source source)
{
    return status_is_device_fault(status, source) && !follows_cancellation(status);
}

static bool awaits_faulted_command(const struct journal_record *record)
{
    int position = api_find_meaning(record->call, MEANS_WAIT_LIST);
    size_t size = 0;
    const cl_event *events = position == API_NONE ? NULL : record_bytes(record, position, &size);

    for (size_t i = 0; i < size / sizeof *events; i++) {
        cl_int state = CL_COMPLETE;
        cl_int status = driver.clGetEventInfo(events[i], CL_EVENT_COMMAND_EXECUTION_STATUS,
                                              sizeof state, &state, NULL);
        if (is_fault(status, STATUS_OF_CALL) || is_fault(state, STATUS_OF_EVENT))
            return true;
    }
    return false;
}

bool device_faults_is_one(const struct journal_record *record, bool waited)
{
    return is_fault(record->status, status_source_of(record->call, waited)) ||
           (record->status == STATUS_AWAITED_EVENT_FAILED && awaits_faulted_command(record));
}

void device_faults_check_state(cl_int state)
{
    if (calls_have_launched && is_fault(state, STATUS_OF_EVENT))
        crash_report_device_fault(state);
}

/* ---- Messages */

__attribute__((format(printf, 2, 0))) static int print_list(FILE *file, const char *format,
                                                            va_list arguments)
{
    if (file == stderr || file == stdout) {
        char text[CRASH_LONG_TEXT_SIZE];
        va_list copy;
        va_copy(copy, arguments);
        vsnprintf(text, sizeof text, format, copy);
        va_end(copy);

        flockfile(stderr);
        crash_note_driver_output(text);
        funlockfile(stderr);
    }
    return vfprintf(file, format, arguments);
}

__attribute__((format(printf, 2, 3))) static int print(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = print_list(file, format, arguments);
    va_end(arguments);
    return length;
}

/* These two are what a build with _FORTIFY_SOURCE calls. */
__attribute__((format(printf, 3, 0))) static int
print_list_fortified(FILE *file, int level, const char *format, va_list arguments)
{
    (void)level;
    return print_list(file, format, arguments);
}

__attribute__((format(printf, 3, 4))) static int print_fortified(FILE *file, int level,
                                                                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = print_list_fortified(file, level, format, arguments);
    va_end(arguments);
    return length;
}

void device_faults_listen(void)
{
    static const char *const runtimes[] = {"libhsa-runtime", "libamdocl", "libigdrcl"};
    static const struct import replacements[] = {
        {"fprintf", print},
        {"vfprintf", print_list},
        {"__fprintf_chk", print_fortified},
        {"__vfprintf_chk", print_list_fortified},
        {NULL, NULL},
    };
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        imports_replace_in_named(runtimes[i], replacements);
}
