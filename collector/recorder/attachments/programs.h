/* What the recorder does for programs beyond noting the calls. */
#pragma once

#include "collector/recorder/journal/pending_record.h"

/* Before a build or a compile: the headers that the source includes, as they may be gone later. */
void programs_attach_headers(struct draft *draft);

/* After clCreateKernelsInProgram has succeeded and its outputs are attached. */
void programs_attach_kernel_names(struct draft *draft);

/* After the application got a program's binaries: keeps the source, to be found by them. */
void programs_keep_source(cl_program program, unsigned char *const *binaries, size_t count);

/* Before a build or a compilation: the options that PoCL takes from the environment. */
void programs_attach_extra_options(struct draft *draft);
