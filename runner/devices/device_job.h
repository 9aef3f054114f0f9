/* What a job needs to use a device. */
#pragma once

#include "process/sandbox.h"
#include "runner/devices/device.h"

/* NAME=VALUE: those of our own settings that find or select devices, then the driver's. */
struct string_list driver_settings(const struct device *driver);

/* The driver's file, unless it is left to the system's linker. The caller frees it. */
char *driver_library_path(const struct device *driver);

/*
 * Makes the job, whose `folder` is set, see this driver alone, with a cold cache in that folder and
 * with those of the trace's settings that are safe. `trace` may be NULL.
 */
MUST_CHECK struct error *device_prepare_job(const struct device *device, const struct trace *trace,
                                            struct sandbox_job *job);
