/* What a pasted crash implies beyond what its text says outright. */
#pragma once

#include "core/report/report.h"
#include "import/text/span.h"

/* The driver and its version, where the frames' paths show them. */
void evidence_find_driver(struct report *report);

/* An OpenCL error code, and the call that gave it, in the text around a crash's first message. */
void evidence_find_error(struct fault *fault, struct span before, struct span after);

/* Whether the end of the text names OpenCL, one of its calls or one of its codes. */
bool evidence_mentions_opencl(struct span before);

/* The signal and the message, where the text has only the frames that show them. */
void evidence_complete_fault(struct fault *fault, const struct stack *stack);

/* Whether the thread is blocked in the system's libraries. */
bool evidence_is_waiting(const struct stack *stack);

/* The one fatal signal that the words, which may be NULL, speak of; or 0. */
int evidence_named_signal(const char *words);

/*
 * A signal handler's own frames say nothing of the fault, and stay only if there is no other. Says
 * whether there were any.
 */
bool evidence_drop_handler(struct stack *stack);
