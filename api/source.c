#include "api/cuda/source/source.h"
#include "api/opencl/source/language.h"

const struct api_source *const api_sources[API_ID_COUNT] = {

    [API_OPENCL] = &opencl_source,
    [API_CUDA] = &cuda_source,
};
