/* Tells of a kernel's mistakes on standard error, in the manner of NVIDIA's compute-sanitizer. */
#pragma once

#include "api/cuda/ptx/runtime/running.h"

#define MARGIN "========="
#define INDENT MARGIN "     "

/* For one that ends the launch. `details` are more lines, or NULL. */
void tell_fault(const struct thread_of_block *thread, unsigned site, const char *what,
                const char *details);

/* For one after which the launch goes on. It is told once for each site, if at all. */
bool is_worth_telling(const struct thread_of_block *thread, unsigned site);
void tell_mistake(const struct thread_of_block *thread, unsigned site, const char *what,
                  const char *details);

/* "read of size 4 bytes". The caller frees these. */
char *access_text(const struct thread_of_block *thread, unsigned site, unsigned size);

/* The line that names the module's or the block's variable at that address, or "". */
char *variable_text(const struct running_launch *launch, uint64_t address);
