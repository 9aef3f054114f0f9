/* Lets a device's own compiler say which macros it predefines. */
#pragma once

#include "runner/devices/devices.h"
#include "source/clang/device_macros.h"

/* Where `device` is NULL, `description` decides alone. Both must outlive the target. */
struct source_target source_target_for(const struct device *device,
                                       const struct device_info *description, bool trusted);
