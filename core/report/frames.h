/* Whose code a frame is, and backtraces as text for people. The caller frees each string. */
#pragma once

#include "core/report/api_report.h"

enum frame_owner frame_owner(const struct frame *frame);

/* The API whose patterns for that owner the frame matches, or NULL. */
const struct api_report *frame_api(const struct frame *frame, enum frame_owner owner);

/* The name of the call whose function the frame is, or NULL. */
const char *frame_call(const struct frame *frame);

/* The kernel that a frame's name or module shows, or NULL. */
char *frame_kernel(const struct frame *frame);

/* Whether the thread is running or compiling a kernel. */
bool stack_works_on_kernel(const struct stack *stack);

/* The innermost frame that the application's author wrote, Python's first; or NULL. */
const struct frame *stack_user_frame(const struct stack *stack);

/* Likewise, but past the frames of installed libraries where any frame lies beyond them. */
const struct frame *stack_own_frame(const struct stack *stack);

/* "load (options=0x0) at load.c:14", or "?? in libpocl.so.2+0x1b2c". */
char *frame_text(const struct frame *frame);

/* Stands in a site for the frames that are left out inside a library. */
#define SITE_GAP ", within "

/*
 * "launch at host.h:60, from main at app.c:51"; NULL where a call's site shows nothing.
 * A call from inside a library goes on to the function of it that the user called, and to that
 * call.
 */
char *site_text(const struct stack *site);

/* Numbered lines, Python's after the native ones. `fold` makes each run of noise one line. */
struct string_list stack_lines(const struct stack *stack, bool fold);
