/* Finds and selects drivers as OpenCL's ICD loader does. */
#pragma once

#include "runner/devices/device_job.h"

void icd_find_drivers(struct device_list *drivers);

/* For an .icd file, or a library itself. */
MUST_CHECK struct error *icd_read_file(const char *path, char **library);

MUST_CHECK struct error *icd_select_driver(const struct device *device, struct sandbox_job *job);
