#include "core/report/symptoms/fault.h"

#include <signal.h>

#include "core/report/symptoms/message.h"

const char *const fault_kind_names[] = {
    [FAULT_SIGNAL] = "signal",
    [FAULT_DEVICE] = "device",
    [FAULT_HANG] = "hang",
    [FAULT_FAILED_CALL] = "failed-call",
    [FAULT_FAILED_BUILD] = "failed-build",
    [FAULT_REQUESTED] = "requested",
    [FAULT_VIOLATION] = "finding",
    [FAULT_MISMATCH] = "mismatch",
    [FAULT_KIND_COUNT] = NULL,
};

#define PLACE_NAMES "unknown", "kernel", "compiler", "call", "driver", "heap", "application"

const char *const fault_place_names[] = {PLACE_NAMES, NULL};

const char *const fault_access_names[] = {
    "unknown", "read", "write", "execute", "protection", "stack-overflow", NULL,
};

/* ---- The JSON */

static const char *const stored_places[] = {PLACE_NAMES, FAILED_CALL_PLACE, NULL};

static void write_failed_call(json_t *json, const void *fault)
{
    if (!fault_is_failed_call(fault))
        return;

    json_object_set_new(json, "kind", json_string(fault_kind_name(fault)));
    json_object_set_new(json, "place", json_string(FAILED_CALL_PLACE));
}

static void read_failed_call(void *value)
{
    struct fault *fault = value;
    if (strcmp(stored_places[fault->place], FAILED_CALL_PLACE) == 0) {
        if (!fault_is_failed_call(fault))
            fault->kind = fault->build_error ? FAULT_FAILED_BUILD : FAULT_FAILED_CALL;
        fault->place = PLACE_CALL;
    }
}

/* clang-format off */
const struct shape fault_shape = {
    .size = sizeof(struct fault),
    .finish_json = write_failed_call,
    .finish_value = read_failed_call,
    .fields = FIELDS(
      ENUM_FIELD(fault, kind, fault_kind_names),
      FIELD(fault, signal),
      FIELD(fault, signal_code),
      FIELD(fault, has_address),
      ADDRESS_FIELD(fault, address),
      ENUM_FIELD(fault, access, fault_access_names),
      FIELD(fault, message),
      FIELD(fault, status),
      FIELD(fault, instruction),
      FIELD(fault, during_exit),
      FIELD(fault, exit_status),
      FIELD(fault, build_error),
      FIELD(fault, build_error_count),
      STRUCT_FIELD(fault, violation, violation),
      STRUCT_FIELD(fault, mismatch, mismatch),
      ENUM_FIELD(fault, place, stored_places),
      FIELD(fault, call),
      FIELD(fault, kernel),
      FIELD(fault, kernel_digest),
      FIELD(fault, call_number),
      FIELD(fault, earliest_call_number),
      FIELD(fault, key_digest)),
};

/* ---- Questions */

#define NAMED(signal) [signal] = #signal

static const char *const signal_names[] = {
    NAMED(SIGHUP), NAMED(SIGINT), NAMED(SIGQUIT), NAMED(SIGILL), NAMED(SIGTRAP), NAMED(SIGABRT),
    NAMED(SIGBUS), NAMED(SIGFPE), NAMED(SIGKILL), NAMED(SIGSEGV), NAMED(SIGPIPE), NAMED(SIGALRM),
    NAMED(SIGTERM), NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS),
};
/* clang-format on */

const char *signal_name(int signal)
{
    bool is_known = signal > 0 && signal < (int)G_N_ELEMENTS(signal_names) && signal_names[signal];
    return is_known ? signal_names[signal] : "an unknown signal";
}

bool fault_is_failed_call(const struct fault *fault)
{
    return fault->kind == FAULT_FAILED_CALL || fault->kind == FAULT_FAILED_BUILD;
}

bool fault_is_inside_call(const struct fault *fault)
{
    return fault->place == PLACE_CALL && !fault_is_failed_call(fault);
}

const char *fault_kind_name(const struct fault *fault)
{
    bool is_signal = fault_is_failed_call(fault) && fault->signal;
    return fault_kind_names[is_signal ? FAULT_SIGNAL : fault->kind];
}

bool fault_is_bad_access(const struct fault *fault)
{
    return fault->kind == FAULT_DEVICE || fault->signal == SIGSEGV || fault->signal == SIGBUS;
}

bool fault_may_be_stray_access(const struct fault *fault)
{
    return fault->place == PLACE_KERNEL && fault_is_bad_access(fault) &&
           fault->access != ACCESS_STACK_OVERFLOW;
}

bool fault_may_be_overrun(const struct fault *fault)
{
    return fault->place == PLACE_HEAP || is_heap_message(fault->message);
}

const char *fault_arithmetic_text(const struct fault *fault)
{
    static const char *const texts[] = {
        [FPE_INTDIV] = "integer division by zero or overflow",
        [FPE_INTOVF] = "integer overflow",
        [FPE_FLTDIV] = "floating-point division by zero",
        [FPE_FLTOVF] = "floating-point overflow",
        [FPE_FLTUND] = "floating-point underflow",
        [FPE_FLTRES] = "inexact floating-point result",
        [FPE_FLTINV] = "invalid floating-point operation",
    };
    bool is_known = fault->signal == SIGFPE && (unsigned)fault->signal_code < G_N_ELEMENTS(texts);
    return is_known ? texts[fault->signal_code] : NULL;
}
