/* Has the system's C compiler make a translated kernel loadable. What it makes is cached. */
#pragma once

#include "api/cuda/ptx/translate/interface.h"

/* NULL where it cannot; then `problem` says why, and the caller frees it. */
translated_function *kernel_build(const char *code, char **problem);
