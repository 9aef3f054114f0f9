#include "api/cuda/capture/capture.h"
#include "api/opencl/capture/capture.h"

const struct api_capture *const api_captures[API_ID_COUNT] = {
    [API_OPENCL] = &opencl_capture,
    [API_CUDA] = &cuda_capture,
};
