/* What a pasted crash implies beyond what its text says outright. */
#pragma once

#include "collector/import/span.h"
#include "core/report.h"

/* The driver and its version, where the frames' paths show them. */
void evidence_find_driver(struct report *report);

/* An OpenCL error code, and the call that gave it, in the text around a crash's first message. */
void evidence_find_error(struct fault *fault, struct span before, struct span after);

/* The signal, the message or a hang, where the text has only the frames that show them. */
void evidence_complete_fault(struct fault *fault, const struct stack *stack);

/* A signal handler's own frames say nothing of the fault, and stay only if there is no other. */
void evidence_drop_handler(struct stack *stack);
