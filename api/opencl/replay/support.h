/* What a device lacks to replay a call. Each answer is a phrase that the caller frees, or NULL. */
#pragma once

#include "runner/devices/device.h"

/* 120 for OpenCL 1.2. */
int device_api_version(const struct device *device);

/* Before the call is made. */
char *device_lacks_call(const struct device *device, const struct call *call);

/* After it failed, where the status or the build log shows that the device is the reason. */
char *device_lacks_after(const struct device *device, const struct call *call, int status,
                         const char *build_log);

bool device_has_extension(const struct device *device, const char *name);
