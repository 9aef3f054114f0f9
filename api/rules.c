#include "api/cuda/rules/rules.h"
#include "api/opencl/rules/operations.h"

const struct api_rules *const api_rules[API_ID_COUNT] = {

    [API_OPENCL] = &opencl_rules,
    [API_CUDA] = &cuda_rules,
};
