/* How an API's drivers and kernels look in a backtrace. api/report.c lists each API's. */
#pragma once

#include "core/trace/stack.h"
#include "core/trace/table.h"

enum frame_owner {
    OWNER_APPLICATION,
    OWNER_KERNEL,
    OWNER_COMPILER,
    OWNER_DRIVER,
    OWNER_PLUMBING,    /* an API's loader, the recorder and the replay worker */
    OWNER_SYSTEM,      /* libc and its kin */
    OWNER_INTERPRETER, /* Python itself */
    OWNER_BINDING,     /* Python's module for an API */
    OWNER_NOBODY,      /* no module and no name, as with code that a driver generated */
};

#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Shell patterns. Pasted frames often lack a module, so functions and files count too. */
struct frame_patterns {
    const char *const *modules; /* the last name of the path */
    const char *const *functions;
    const char *const *files;
};

struct api_report {
    struct frame_patterns patterns[OWNER_NOBODY]; /* by owner */
    const char *plumbing_name;                    /* of those frames, where they are folded */
    const char *binding_name;

    /* The kernel that a frame's name or module shows, or NULL. The caller frees it. */
    char *(*frame_kernel)(const struct frame *frame);

    /* The name of the call that a driver's function stands for; else the function's own. */
    const char *(*call_name)(const char *function);
};

extern const struct api_report *const api_reports[API_ID_COUNT];
