/* A thread ends its launch on `ptx` by other means than a bad access. */
#pragma once

#include "diagnosis/context/context.h"
#include "runner/result/checker_findings.h"

/* The input of the launch at fault without which that thread comes to its end; or NULL. */
const char *stopping_input_phrase(struct diagnosis_context *context,
                                  const struct checker_finding *stop);
