/* Backtraces. Any string may be NULL where it is unknown. */
#pragma once

#include "core/base/shape.h"

/* A name with its value as text: a function's argument, an annotation, a setting. */
struct pair {
    char *name;
    char *value;
};
DECLARE_SHAPE(pair)

struct frame {
    char *function; /* demangled */
    char *file;
    int line;
    char *module; /* the path of the executable or library */
    uint64_t address;
    uint64_t offset; /* of the address in the module */
    bool inlined;    /* into the next frame */
    LIST_OF(struct pair) arguments;
};
DECLARE_SHAPE(frame)

/* One thread's backtrace, or the place where a call was made. Frames go innermost first. */
struct stack {
    int thread_id;
    char *thread_name;
    char *test; /* of a call's site: the id of the test that ran */
    LIST_OF(struct frame) frames;
    LIST_OF(struct frame) python_frames; /* function, file and line */
};
DECLARE_SHAPE(stack)
