/* Whose code a frame is, and backtraces as text for people. The caller frees each string. */
#pragma once

#include "core/trace/stack.h"

enum frame_owner {
    OWNER_APPLICATION,
    OWNER_KERNEL,
    OWNER_COMPILER,
    OWNER_DRIVER,
    OWNER_PLUMBING,    /* the ICD loader, the recorder and the replay worker */
    OWNER_SYSTEM,      /* libc and its kin */
    OWNER_INTERPRETER, /* Python itself */
    OWNER_BINDING,     /* PyOpenCL */
    OWNER_NOBODY,      /* no module and no name, as with code that a driver generated */
};

enum frame_owner frame_owner(const struct frame *frame);

/* The kernel that a frame's name or module shows, or NULL. */
char *frame_kernel(const struct frame *frame);

/* Whether the thread is running or compiling a kernel. */
bool stack_works_on_kernel(const struct stack *stack);

/* The innermost frame that the application's author wrote, Python's first; or NULL. */
const struct frame *stack_user_frame(const struct stack *stack);

/* "load (options=0x0) at load.c:14", or "?? in libpocl.so.2+0x1b2c". */
char *frame_text(const struct frame *frame);

/* "launch at host.h:60, from main at app.c:51"; NULL where a call's site shows nothing. */
char *site_text(const struct stack *site);

/* Numbered lines, Python's after the native ones. `fold` makes each run of noise one line. */
struct string_list stack_lines(const struct stack *stack, bool fold);
