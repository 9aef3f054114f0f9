/* One crash as a text shows it. */
#pragma once

#include "import/circumstances.h"
#include "import/printed.h"

enum {
    UNNUMBERED = -1, /* a frame or a thread that simply comes next */
    FRAME_LIMIT = 256,
    THREAD_LIMIT = 256,
};

#define LAUNCH_NOTE "The kernel was launched with a grid of %s and blocks of %s."

struct numbered_frame {
    int number;
    struct frame frame;
};

struct thread {
    int number; /* the tool's own; 0 for frames that came under no thread's heading */
    int id;
    char *name;
    bool is_python;
    LIST_OF(struct numbered_frame) frames; /* by number; `up 3` leaves holes */
};

/* Python's frames on the way to an exception, the outermost first. */
struct traceback {
    LIST_OF(struct frame) frames;
    const char *start; /* in the text */
    const char *end;
};

struct crash {
    struct fault fault;
    struct circumstances circumstances;
    struct string_list notes;
    LIST_OF(struct thread) threads; /* once gathered, the faulting one first */
    int faulting_thread;            /* its number, or 0 */
    struct span said_before;        /* the text around its first message */
    struct span said_after;
    struct printed printed;
    struct traceback traceback; /* to the call that told of the fault */
    /* Around the message, but no part of the id, as they change from run to run. */
    char *device_thread;
    char *detail;

    bool has_begun;       /* `printed` has been looked for */
    bool is_over;         /* the shell has told of its end */
    bool is_core;         /* so its threads that wait do not hang */
    bool is_from_systemd; /* so are further frames */
    bool names_process;   /* systemd's first line, which the faulting thread follows */
    bool is_api_error;    /* a device or a call failed: an abort or more errors follow from that */
    bool is_from_handler; /* the program printed its own backtrace */
    bool was_survived;    /* a checker complained, and the program went on */
    bool is_complete;     /* further frames of a checker's are about something else */
    bool was_shortened;
};
