/* Asks the driver about devices, for the journal. */
#pragma once

#include "api/opencl/capture/driver.h"

void devices_describe(cl_device_id device);
void devices_describe_context(cl_context context);
