/* Changes to a trace of OpenCL. */
#pragma once

#include "core/edit/operations.h"

extern const struct api_edits opencl_edits;
