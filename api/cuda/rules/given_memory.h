/* What the calls alone show about a launch that `ptx` could not run to its fault. */
#pragma once

#include "diagnosis/context/context.h"

/* Whether the module of the launch at fault has neither source nor PTX. */
bool is_binary_only(const struct diagnosis_context *context);

/* Why no run shows more: "the kernel has neither source nor PTX". */
const char *obstacle_phrase(struct diagnosis_context *context);

/* Adds to the evidence where each of its pointers leads, and which call last wrote there. */
void cite_given_memory(struct diagnosis_context *context);
