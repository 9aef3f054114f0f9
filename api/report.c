#include "api/cuda/report/report.h"
#include "api/opencl/report/report.h"

const struct api_report *const api_reports[API_ID_COUNT] = {

    [API_OPENCL] = &opencl_report,
    [API_CUDA] = &cuda_report,
};
