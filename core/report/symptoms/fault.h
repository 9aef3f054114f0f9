/* What went wrong, and where. Strings are NULL where they do not apply or are unknown. */
#pragma once

#include "core/report/symptoms/mismatch.h"
#include "core/report/symptoms/violation.h"
#include "core/trace/trace.h"

/* Its symptom; see symptom.h. */
enum fault_kind {
    FAULT_SIGNAL,
    FAULT_DEVICE, /* a GPU reported it by an error code, or by a message and an abort */
    FAULT_HANG,
    FAULT_FAILED_CALL,  /* the application gave up after a call returned an error */
    FAULT_FAILED_BUILD, /* and that call was a build, whose log tells why */
    FAULT_REQUESTED,    /* none: the report was asked for */
    FAULT_VIOLATION,    /* `check` found it */
    FAULT_MISMATCH,     /* `compare` found it */
    FAULT_KIND_COUNT,
};

enum fault_place {
    PLACE_UNKNOWN,
    PLACE_KERNEL,      /* while a kernel ran */
    PLACE_COMPILER,    /* while the driver compiled, in a build or at a launch */
    PLACE_CALL,        /* in another call */
    PLACE_DRIVER,      /* on a driver's own thread, outside any kernel */
    PLACE_HEAP,        /* the allocator found the heap corrupt, outside any call */
    PLACE_APPLICATION, /* outside the API */
};

enum fault_access {
    ACCESS_UNKNOWN,
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_EXECUTE,
    ACCESS_PROTECTION, /* a general protection fault: misaligned or non-canonical; no address */
    ACCESS_STACK_OVERFLOW,
};

/* In JSON and in bucket keys a failed call or build has this place. */
#define FAILED_CALL_PLACE "rejected-call"

extern const char *const fault_kind_names[];
extern const char *const fault_place_names[];
extern const char *const fault_access_names[];

struct fault {
    /* What was seen. */
    enum fault_kind kind;
    int signal;
    int signal_code;
    bool has_address;
    uint64_t address;
    enum fault_access access;
    char *message;     /* of the assertion, the allocator or the device */
    int status;        /* the error code of a device fault or of the failed call */
    char *instruction; /* a digest of the faulting machine code, equal across runs */
    bool during_exit;  /* the process was exiting */
    int exit_status;   /* where the process ended with no signal */
    char *build_error; /* the compiler's first, without its place */
    int build_error_count;
    struct violation violation;
    struct mismatch mismatch;

    /* Where it lies; see fault_locate(). */
    enum fault_place place;
    char *call;           /* the name of the call at fault; for a kernel, of its launch */
    char *kernel;         /* the kernel that ran, was compiled or was being set up */
    char *kernel_digest;  /* tells kernels of one name apart */
    uint64_t call_number; /* of that call in the trace, or 0 */
    /* Where only a window is known: the earliest launch that may be it. Else 0. */
    uint64_t earliest_call_number;

    /* Where withholding parts of the report changed its key: signature_key_digest() of before. */
    char *key_digest;
};
DECLARE_SHAPE(fault)

/* Whether the application gave up after a call, which may be a build, returned an error. */
bool fault_is_failed_call(const struct fault *fault);

/* Whether it came while a call was in flight, rather than from what that returned. */
bool fault_is_inside_call(const struct fault *fault);

/* Its `kind` in JSON and in the database, where giving up by a signal counts as that signal. */
const char *fault_kind_name(const struct fault *fault);

bool fault_is_bad_access(const struct fault *fault);

/* Whether it may be a kernel's access outside a buffer, which elsewhere may find memory mapped. */
bool fault_may_be_stray_access(const struct fault *fault);

/* Whether the allocator complained: a kernel that wrote past a buffer may be why. */
bool fault_may_be_overrun(const struct fault *fault);

/* "SIGSEGV" for 11; "an unknown signal" where there is none. */
const char *signal_name(int signal);

/* The kind of a SIGFPE, as in "floating-point division by zero"; else NULL. It is not freed. */
const char *fault_arithmetic_text(const struct fault *fault);
