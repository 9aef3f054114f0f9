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

struct call;

/* Shell patterns. Pasted frames often lack a module, so functions and files count too. */
struct frame_patterns {
    const char *const *modules; /* the last name of the path */
    const char *const *functions;
    const char *const *files;
};

struct privacy;

struct api_report {
    struct frame_patterns patterns[OWNER_NOBODY]; /* by owner */
    const char *plumbing_name;                    /* of those frames, where they are folded */
    const char *binding_name;

    /* How a reply asks for what a pasted crash lacks. */
    const char *device_request;
    const char *driver_request;
    const char *kernel_request; /* NULL where no tool names the kernel of a device's fault */

    /* The kernel that a frame's name or module shows, or NULL. The caller frees it. */
    char *(*frame_kernel)(const struct frame *frame);

    /* Tells apart kernels of one name that have no source; or NULL. The caller frees the result. */
    char *(*compiled_digest)(const struct call *module_maker, const struct call *kernel_maker);

    /* The name of the call that a driver's function stands for; else the function's own. */
    const char *(*call_name)(const char *function);

    /* Or NULL. Like privacy_hide_in_bytes(), for code that does not hold its names as plain bytes.
     */
    GBytes *(*hide_in_module)(const struct privacy *privacy, GBytes *module);
};

extern const struct api_report *const api_reports[API_ID_COUNT];
