#include "api/cuda/edit/edits.h"
#include "api/opencl/edit/edits.h"

const struct api_edits *const api_edits[API_ID_COUNT] = {

    [API_OPENCL] = &opencl_edits,
    [API_CUDA] = &cuda_edits,
};
