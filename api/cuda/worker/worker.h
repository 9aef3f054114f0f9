#pragma once

#include "runner/worker/api_worker.h"

extern const struct api_worker cuda_worker;
