#include "api/cuda/replay/portable.h"
#include "api/opencl/portable/portable.h"

api_porter *const api_porters[API_ID_COUNT] = {

    [API_OPENCL] = opencl_port_call,
    [API_CUDA] = cuda_port_call,
};
