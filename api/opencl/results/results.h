#pragma once

#include "source/text/api_results.h"

extern const struct api_results opencl_results;
