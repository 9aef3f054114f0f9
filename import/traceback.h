/* Keeps the frames of a Python exception until the text shows whether it was an API's error. */
#pragma once

#include "import/crash.h"

void traceback_clear(struct traceback *traceback);

/* Takes over the frame's contents. Of too many, the innermost stay. */
void traceback_add(struct traceback *traceback, struct frame *frame, const struct match *record);

/* Whether the record stands where the exception of that traceback would. */
bool traceback_leads_to(const struct traceback *traceback, const struct match *record);

/* Moves `last` into an empty `traceback` if it leads to the record, and else drops it. */
void traceback_take(struct traceback *traceback, struct traceback *last,
                    const struct match *record);

bool tracebacks_agree(const struct traceback *a, const struct traceback *b);
