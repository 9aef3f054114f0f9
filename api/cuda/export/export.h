#pragma once

#include "export/listing/api_export.h"

extern const struct api_export cuda_export;
