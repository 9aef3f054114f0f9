#include "api/cuda/import/import.h"
#include "api/opencl/import/import.h"

const struct api_import *const api_imports[API_ID_COUNT] = {
    [API_OPENCL] = &opencl_import,
    [API_CUDA] = &cuda_import,
};
