#include "api/cuda/worker/worker.h"
#include "api/opencl/worker/worker.h"

const struct api_worker *const api_workers[API_ID_COUNT] = {

    [API_OPENCL] = &opencl_worker,
    [API_CUDA] = &cuda_worker,
};
