/* What a job needs to use a device. */
#pragma once

#include "process/sandbox.h"
#include "runner/devices/device.h"

/* NAME=VALUE: those of our own settings that find or select devices, then the driver's. */
struct string_list driver_settings(const struct device *driver);

/* The driver's file, or NULL where the linker would not find it. The caller frees it. */
char *driver_library_path(const struct device *driver);

/*
 * Makes the job, whose `folder` is set, see this driver alone, with those of the trace's
 * settings that are safe. `trace` may be NULL. Its cache is cold, unless builds are shared.
 */
MUST_CHECK struct error *device_prepare_job(const struct device *device, const struct trace *trace,
                                            struct sandbox_job *job);

/* Lets the job read the prefix that a program was installed to, unless that holds private files. */
void job_show_program(struct sandbox_job *job, const char *path);
