/* The parts of an account that come from a trace. Each adds nothing where the trace has nothing. */
#pragma once

#include "core/report/findings.h"
#include "export/prose/document.h"

/* The range and arguments of the launch at fault, and the lines around the faulting one. */
void account_for_launch(struct document *document, const struct report *report,
                        const struct diagnosis *diagnosis);

/* In place of a program: the start of the kernel at fault, and the calls that led to it. */
void account_for_source(struct document *document, const struct trace *trace,
                        const struct fault *fault);
void account_for_last_calls(struct document *document, const struct report *report);
