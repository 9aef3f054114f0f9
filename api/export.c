#include "api/cuda/export/export.h"
#include "api/opencl/export/export.h"

const struct api_export *const api_exports[API_ID_COUNT] = {
    [API_OPENCL] = &opencl_export,
    [API_CUDA] = &cuda_export,
};
