/* Asks a driver for its devices, in a child that may crash or hang, and caches the answer. */
#pragma once

#include "runner/devices/device.h"

/* Its devices; or one that only tells the problem. Safe to call from many threads. */
struct device_list driver_probe(const struct device *driver, bool refresh);
