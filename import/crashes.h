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
