/* CUDA's drivers here: NVIDIA's where it is installed, and `ptx`. */
#pragma once

#include "runner/devices/device.h"

void cuda_find_drivers(struct device_list *drivers);
MUST_CHECK struct error *cuda_select_driver(const struct device *driver, struct sandbox_job *job);
