/* Asks the driver why a build failed. */
#pragma once

#include "api/opencl/capture/driver.h"

void build_log_read(const struct journal_record *record, char *text, size_t size);
