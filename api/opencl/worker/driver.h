/* Opens and describes the devices of the one driver that the ICD loader finds. */
#pragma once

#include "runner/worker/api_worker.h"

bool driver_describe(int descriptor);
bool driver_open(unsigned index, struct driver *driver);
bool driver_warm_up(const struct driver *driver);

/* NULL where the driver has no such function. */
void *driver_find_extension(const struct driver *driver, const char *name);
