/* Reads PTX, which may be a stranger's. */
#pragma once

#include "api/cuda/ptx/text/syntax.h"

/* NULL where it cannot; then `problem` says where and why, and the caller frees it. */
struct ptx_module *ptx_parse(const char *text, char **problem);
