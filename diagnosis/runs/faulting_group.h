/* The little of a trace that a slow device needs to run, once a diagnosis has found the fault. */
#pragma once

#include "diagnosis/context/request.h"

/*
 * The launch at fault, on the contents that it had, and cut to the work-item that the diagnosis
 * names, with its group where they work together. NULL where that cannot be made.
 */
struct trace *trace_of_faulting_group(const struct diagnosis_request *request,
                                      const struct diagnosis *diagnosis);
