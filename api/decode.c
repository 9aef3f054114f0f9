#include "api/cuda/decode/decoder.h"
#include "api/opencl/decode/decoder.h"

const struct api_decoder *const api_decoders[API_ID_COUNT] = {
    [API_OPENCL] = &opencl_decoder,
    [API_CUDA] = &cuda_decoder,
};
