/* OpenCL's part in a diagnosis. */
#pragma once

#include "diagnosis/context/api_rules.h"

extern const struct api_rules opencl_rules;
