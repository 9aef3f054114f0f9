/*
 * Gathers what the readers find into crashes. A session in a debugger shows one crash many times
 * over (the stop line, `bt`, `up`, each thread), and a mail may show several: what agrees with the
 * crash before it is merged into that, and what does not starts another.
 */
#pragma once

#include "import/crash.h"

struct crashes {
    LIST_OF(struct crash) gathered;
    struct crash current;
    struct crash fallback;      /* the best of what counts only where there is nothing else */
    struct traceback traceback; /* the last, which counts only if it ends in an API's error */
};

/* For a record that announces a fault. It goes on with the current crash if that has no frames. */
struct crash *crashes_begin(struct crashes *crashes, const struct match *record, int signal);

/* The same for a message that comes before SIGABRT. Takes over the message. */
struct crash *crashes_begin_abort(struct crashes *crashes, const struct match *record,
                                  char *message);

/*
 * The same for a failed call or a device's fault, which takes the traceback that leads up to it.
 * One fault of a device is told of in several ways, so it goes on with such a crash.
 */
struct crash *crashes_begin_api_error(struct crashes *crashes, const struct match *record,
                                      enum fault_kind kind);

/* For a heading that says where the next crash came. */
struct circumstances *crashes_begin_heading(struct crashes *crashes);

/* Before each record, with the text since the last. */
void crashes_note_gap(struct crashes *crashes, struct span gap);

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

/* Adds a note once, and only so many. */
void crash_note(struct crash *crash, const char *format, ...) G_GNUC_PRINTF(2, 3);
