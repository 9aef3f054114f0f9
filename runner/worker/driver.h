/* The one driver that the environment lets this process see. */
#pragma once

#include <stdbool.h>

#include "api/opencl/table/types.h"

struct driver {
    cl_platform_id platform;
    cl_device_id device;
};

/* Loads it, and takes its device of that index. */
bool driver_open(unsigned index, struct driver *driver);

/* Builds a small kernel, so that the compiler is set up before any fork. */
bool driver_warm_up(const struct driver *driver);

/* Writes a key file with a group for each device, for runner/devices/probe.c. */
bool driver_describe(int descriptor);
