/* The parts of device_prepare_job() on which a driver's answers depend too. */
#pragma once

#include "runner/devices/devices.h"

/* NAME=VALUE: those of our own settings that find or select devices, then the driver's. */
struct string_list driver_settings(const struct device *driver);

/* The driver's file, unless it is left to the system's linker. The caller frees it. */
char *driver_library_path(const struct device *driver);
