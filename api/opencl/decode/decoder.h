/* OpenCL's operations for the reader of a journal. */
#pragma once

#include "collector/handler/reader/decoder.h"

extern const struct api_decoder opencl_decoder;
