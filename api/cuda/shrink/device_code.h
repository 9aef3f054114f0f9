/* The device's part of a program that nvcc compiled, from the files that its line tables name. */
#pragma once

#include "core/trace/trace.h"

/*
 * Source for NVRTC: the file that defines the kernel, with the recorded files that it includes and
 * without the host's code. NULL where no such file came with the module. The caller frees it.
 */
char *device_code_of(const struct trace *trace, uint32_t module, const char *kernel);
