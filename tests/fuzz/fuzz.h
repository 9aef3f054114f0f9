/* What the libFuzzer targets share. Each NAME_fuzz.c is one; `make fuzz` runs them. */
#pragma once

#include "core/report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each target writes the inputs that it starts from, by add_seed(). */
void write_seeds(void);
void add_seed(const void *data, size_t size);

/* Does with a report all that is done without running it: groups, describes and exports it. */
void use_report(const struct report *report);
