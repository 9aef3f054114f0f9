/* OpenCL's operations for the recorder. */
#pragma once

#include "collector/recorder/capture.h"

extern const struct api_capture opencl_capture;
