#include "api/cuda/results/results.h"
#include "api/opencl/results/results.h"

const struct api_results *const api_results[API_ID_COUNT] = {
    [API_OPENCL] = &opencl_results,
    [API_CUDA] = &cuda_results,
};
