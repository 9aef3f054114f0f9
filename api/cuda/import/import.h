#pragma once

#include "import/api_import.h"

extern const struct api_import cuda_import;
