#include "core/report/fault.h"

#include <signal.h>

const char *const fault_kind_names[] = {"signal", "device", "hang", NULL};

const char *const fault_place_names[] = {
    "unknown", "kernel", "compiler", "call", "driver", "rejected-call", "heap", "application", NULL,
};

const char *const fault_access_names[] = {
    "unknown", "read", "write", "execute", "protection", "stack-overflow", NULL,
};

/* clang-format off */
SHAPE(fault,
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
      ENUM_FIELD(fault, place, fault_place_names),
      FIELD(fault, call),
      FIELD(fault, kernel),
      FIELD(fault, kernel_digest),
      FIELD(fault, call_number),
      FIELD(fault, earliest_call_number),
      FIELD(fault, key_digest));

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

const char *fault_name(const struct fault *fault)
{
    if (fault->kind == FAULT_HANG)
        return "hang";
    if (fault->kind == FAULT_DEVICE)
        return "device fault";
    return fault->signal ? signal_name(fault->signal) : "crash";
}
