/* What a pasted crash implies beyond what its text says outright. */
#pragma once

#include "core/report/report.h"
#include "import/text/span.h"

/* The driver and its version, where the frames' paths show them. */
void evidence_find_driver(struct report *report);

/* An error code, and the call that gave it, around a crash's first message. Gives their API. */
enum api_id evidence_find_error(struct fault *fault, struct span before, struct span after);

/* Whether the end of the text names an API, one of its calls or one of its codes. */
bool evidence_mentions_api(struct span before);

/* The signal and the message, where the text has only the frames that show them. */
void evidence_complete_fault(struct fault *fault, const struct stack *stack);

/* Whether the thread is blocked in the system's libraries. */
bool evidence_is_waiting(const struct stack *stack);

/* The one fatal signal that the words, which may be NULL, speak of; or 0. */
int evidence_named_signal(const char *words);

/*
 * A signal handler's own frames say nothing of the fault, and stay only if there is no other. Says
 * whether there were any. With `is_from_handler`, the program printed the stack itself.
 */
bool evidence_drop_handler(struct stack *stack, bool is_from_handler);
