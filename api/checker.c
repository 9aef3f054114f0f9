#include "api/cuda/checker/checker.h"
#include "api/opencl/checker/checker.h"

const struct api_checker *const api_checkers[API_ID_COUNT] = {

    [API_OPENCL] = &opencl_checker,
    [API_CUDA] = &cuda_checker,
};
