#include "api/cuda/replay/replay.h"
#include "api/opencl/replay/replay.h"

const struct api_replay *const api_replays[API_ID_COUNT] = {

    [API_OPENCL] = &opencl_replay,
    [API_CUDA] = &cuda_replay,
};
