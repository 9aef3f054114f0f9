/*
 * Gathers what the readers find into crashes. A session in a debugger shows one crash many times
 * over (the stop line, `bt`, `up`, each thread), and a mail may show several: what agrees with the
 * crash before it is merged into that, and what does not starts another.
 */
#pragma once

#include "core/report/report.h"
#include "import/printed.h"

enum {
    UNNUMBERED = -1, /* a frame or a thread that simply comes next */
    FRAME_LIMIT = 256,
    THREAD_LIMIT = 256,
};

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

struct crash {
    struct fault fault;
    const char *platform;
    char *program;
    struct string_list notes;
    LIST_OF(struct thread) threads; /* once gathered, the faulting one first */
    int faulting_thread;            /* its number, or 0 */
    struct span said_before;        /* the text around its first message */
    struct span said_after;
    struct printed printed;

    bool has_begun;        /* `printed` has been looked for */
    bool is_over;          /* the shell has told of its end */
    bool is_core;          /* so its threads that wait do not hang */
    bool is_from_systemd;  /* so are further frames */
    bool names_process;    /* systemd's first line, which the faulting thread follows */
    bool is_drivers_abort; /* by its message */
    bool was_survived;     /* a checker complained, and the program went on */
    bool is_complete;      /* further frames of valgrind's are about something else */
    bool was_shortened;
};

struct crashes {
    LIST_OF(struct crash) gathered;
    struct crash current;
    struct crash fallback; /* the best of what counts only where there is nothing else */
};

/* For a record that announces a fault. It goes on with the current crash if that has no frames. */
struct crash *crashes_begin(struct crashes *crashes, const struct match *record, int signal);

/* The same for a message that comes before SIGABRT. Takes over the message. */
struct crash *crashes_begin_abort(struct crashes *crashes, const struct match *record,
                                  char *message);

/* After each record, with the text before it. Says whether the current crash has begun. */
bool crashes_note_text(struct crashes *crashes, struct span before);

/* Ends the current crash. */
void crashes_end(struct crashes *crashes);

/* Later frames belong to that thread. */
struct thread *crashes_enter_thread(struct crashes *crashes, int number);

/* Takes over the frame's contents. */
void crashes_add_frame(struct crashes *crashes, int number, struct frame *frame);

/* At the end of the text; then `gathered` has them all. */
void crashes_finish(struct crashes *crashes);
void crashes_clear(struct crashes *crashes);

bool crash_has_frames(const struct crash *crash);
