#include "core/report/fault_text.h"

#include <inttypes.h>
#include <signal.h>

#include "core/trace/call_text.h"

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
    bool is_known = fault->kind == FAULT_SIGNAL && fault->signal == SIGFPE &&
                    (unsigned)fault->signal_code < G_N_ELEMENTS(texts);
    return is_known ? texts[fault->signal_code] : NULL;
}

char *fault_text(const struct fault *fault)
{
    static const char *const accesses[] = {
        [ACCESS_UNKNOWN] = "at",
        [ACCESS_READ] = "on a read of",
        [ACCESS_WRITE] = "on a write to",
        [ACCESS_EXECUTE] = "on a jump to",
        [ACCESS_STACK_OVERFLOW] = "on a stack overflow at",
    };

    const char *name = fault_name(fault);
    if (fault->kind == FAULT_DEVICE && fault->status) {
        g_autofree char *status = status_text(fault->status);
        return g_strdup_printf("%s, reported as %s", name, status);
    }
    if (fault_arithmetic_text(fault))
        return g_strdup_printf("%s (%s)", name, fault_arithmetic_text(fault));
    if (fault->access == ACCESS_PROTECTION)
        return g_strdup_printf("%s on a misaligned or impossible address", name);
    if (fault->has_address)
        return g_strdup_printf("%s %s address 0x%" PRIx64, name, accesses[fault->access],
                               fault->address);
    return g_strdup(name);
}

char *fault_place_text(const struct fault *fault)
{
    const char *what = fault->kind == FAULT_HANG ? "hang" : "crash";
    const char *call = fault->call ? fault->call : "an OpenCL call";
    g_autofree char *kernel =
        fault->kernel ? g_strconcat("kernel ", fault->kernel, NULL) : g_strdup("a kernel");
    g_autofree char *status = status_text(fault->status);

    switch (fault->place) {
    case PLACE_KERNEL:
        return g_strdup_printf("The %s came while %s ran.", what, kernel);
    case PLACE_COMPILER:
        return g_strdup_printf("The %s came while the driver compiled %s.", what, kernel);
    case PLACE_CALL:
        return g_strdup_printf("The %s came inside %s.", what, call);
    case PLACE_DRIVER:
        return g_strdup_printf("The %s came in the driver, outside any known call or kernel.",
                               what);
    case PLACE_REJECTED_CALL:
        return g_strdup_printf("The program gave up after %s returned %s.", call, status);
    case PLACE_HEAP:
        return g_strdup("The heap was found corrupt; the damage was done earlier.");
    case PLACE_APPLICATION:
        return g_strdup_printf("The %s lies outside OpenCL: no call or kernel was at fault.", what);
    default:
        return g_strdup_printf("Where the %s lies is not known.", what);
    }
}
