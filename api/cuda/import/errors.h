/* CUDA's error codes in text, by the driver's names, the runtime's names or their descriptions. */
#pragma once

#include "core/report/symptoms/fault.h"
#include "import/text/span.h"

#define CUDA_ERROR_SIGN                                                                            \
    "CUDA_ERROR_|cudaError(?=[A-Z])|(?i:cuda(?:runtime|driver|api)?(?:error|failure))(?:\\(?\\d{"  \
    "1,3}\\)?)?(?:[:=]|(?=[\"']))"                                                                 \
    "|cu(?:da)?[A-Z]\\w{2,40}(?:\\(\\))?failed:|\\[CUDA\\]:|GPUassert:|CUDA(?=outofmemory)"

/* The code whose name or description starts the text, or 0. */
int cuda_status_at(struct span text);

/* Whether a kernel's fault gives it, to whichever call comes next. */
bool cuda_status_is_fault(int status);

bool cuda_find_error(struct span before, struct span after, struct fault *fault);
