#include "api/cuda/model/model.h"
#include "api/opencl/model/model.h"

const struct api_model *const api_models[API_ID_COUNT] = {

    [API_OPENCL] = &opencl_model,
    [API_CUDA] = &cuda_model,
};
