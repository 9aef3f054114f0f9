#include "api/cuda/shrink/shrinking.h"
#include "api/opencl/shrink/shrinking.h"

const struct api_shrinking *const api_shrinkings[API_ID_COUNT] = {
    [API_OPENCL] = &opencl_shrinking,
    [API_CUDA] = &cuda_shrinking,
};
