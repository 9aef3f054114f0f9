#pragma once

#include "export/listing/api_export.h"

extern const struct api_export opencl_export;
